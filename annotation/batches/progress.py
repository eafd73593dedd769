"""How far the rating of each batch has come."""

from collections import defaultdict
from dataclasses import dataclass

from annotation.gold.majority import is_certain
from annotation.models import Batch, Item, Rating
from studies.models import Study


@dataclass
class BatchProgress:
    batch: Batch
    items: int = 0
    finished: int = 0
    ratings: int = 0
    saved: int = 0
    """Ratings not needed, because their items stopped early."""


def batch_progress(study: Study) -> list[BatchProgress]:
    """Without check items, excluded items and ratings that do not count."""
    progress = {batch.pk: BatchProgress(batch) for batch in study.batches.order_by("pk")}
    votes = defaultdict(list)
    counted = Rating.objects.counted().filter(rater__study=study)
    for item, label in counted.values_list("item", "label"):
        votes[item].append(label)
    items = Item.objects.filter(batch__in=progress, excluded="", check_label=None)
    for item, batch, full in items.values_list("pk", "batch", "full"):
        own = progress[batch]
        missing = max(0, own.batch.required - len(votes[item]))
        own.items += 1
        own.ratings += len(votes[item])
        if not missing or (not full and is_certain(votes[item], own.batch.required)):
            own.finished += 1
            own.saved += missing
    return list(progress.values())
