"""From an archive to a new study."""
