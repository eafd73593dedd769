"""This host's embedding cache, and how it comes to forget a participant who has withdrawn.

Each host has a cache of its own, and telling it which texts to erase would mean keeping them. So
rows are marked with their origin, and a host erases those of every origin that is no longer intact.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db.models import Count, Max

from annotation.models import GoldSet
from modeling.classifiers.embeddings.cache import EmbeddingCache
from modeling.classifiers.embeddings.workbench import Progress, Workbench
from surveys.models import Withdrawal

MODEL_WRITTEN = "generations and probes"


def from_gold_set(pk: int) -> str:
    return f"gold set {pk}"


def from_researcher() -> str:
    """Sentences that were typed or uploaded may be anyone's, so every withdrawal outdates them."""
    withdrawals = Withdrawal.objects.aggregate(count=Count("pk"), last=Max("pk"))
    return "given after {count} withdrawals, the last being {last}".format(**withdrawals)


def host_cache(origin: str = MODEL_WRITTEN) -> EmbeddingCache:
    return EmbeddingCache(settings.REGARDLAB_HOME / "embeddings.sqlite3", origin)


def forget_withdrawn() -> None:
    if (cache := host_cache()).path.exists():
        intact = GoldSet.objects.filter(erased_at=None).values_list("pk", flat=True)
        cache.keep_only({MODEL_WRITTEN, from_researcher(), *map(from_gold_set, intact)})


@contextmanager
def workbench(origin: str, progress: Progress) -> Iterator[Workbench]:
    """It forgets at the end too, since a job that a withdrawal stops may cache one more batch."""
    forget_withdrawn()
    try:
        yield Workbench(host_cache(origin), progress)
    finally:
        forget_withdrawn()
