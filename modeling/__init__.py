"""Everything that loads a model."""

import studies  # noqa: F401 (It makes the old paths importable.)
