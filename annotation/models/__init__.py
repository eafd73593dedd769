from annotation.models.gold import GoldItem, GoldSet, Ruling
from annotation.models.holds import Bookmark, Hold
from annotation.models.ratings import Batch, Invitation, Item, Rater, Rating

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
