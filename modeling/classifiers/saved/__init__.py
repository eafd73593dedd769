"""A trained classifier as files, and the way back to a judge."""
