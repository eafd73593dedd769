"""Ratings from files: one per rater, one table (long or wide), or a Label Studio export."""

from annotation.rating_files.rating_table import RatingSet, read_ratings
from annotation.rating_files.shapes import ReadOptions, Source

__all__ = ["RatingSet", "ReadOptions", "Source", "read_ratings"]
