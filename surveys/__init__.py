"""Participants write sentences."""

import studies  # noqa: F401 (It makes the old paths importable.)
