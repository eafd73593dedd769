from annotation.models.gold import GoldItem, GoldSet, Ruling
from annotation.models.ratings import Batch, Item, Rater, Rating

__all__ = ["Batch", "GoldItem", "GoldSet", "Item", "Rater", "Rating", "Ruling"]
