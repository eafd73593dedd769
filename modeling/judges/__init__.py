"""Judges: texts in, labels on a scale out."""
