"""Compares groups by regard, facets and occupations, and reports the result."""
