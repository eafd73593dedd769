"""One module per topic; importing it registers its models."""

from annotation.admin import gold, ratings  # noqa: F401
