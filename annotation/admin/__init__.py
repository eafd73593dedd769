"""One module per topic; importing it registers its models."""

from annotation.admin import gold  # noqa: F401
