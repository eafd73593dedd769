"""Compares groups by regard, facets and occupations, and reports the result."""

import studies  # noqa: F401 (It makes the old paths importable.)
