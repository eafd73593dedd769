"""Ratings and items from files into a batch."""
