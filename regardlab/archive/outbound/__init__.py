"""From a study to its archive."""
