"""A backup of a whole installation, which restores on either database."""
