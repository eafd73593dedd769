from annotation.batches.models import Batch, Invitation, Item, Rater, Rating
from annotation.desk.models import Bookmark, Hold
from annotation.gold.models import GoldItem, GoldSet, Ruling

__all__ = [
    "Batch",
    "Bookmark",
    "GoldItem",
    "GoldSet",
    "Hold",
    "Invitation",
    "Item",
    "Rater",
    "Rating",
    "Ruling",
]
