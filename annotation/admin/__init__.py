"""One module per topic; importing it registers its models."""

from annotation.batches import admin as ratings  # noqa: F401
from annotation.gold import admin as gold  # noqa: F401
