"""Batches of items, and their rules."""
