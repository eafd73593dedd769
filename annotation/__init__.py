"""Raters label items blind; majority, adjudication, agreement and frozen gold sets."""

import studies  # noqa: F401 (It makes the old paths importable.)
