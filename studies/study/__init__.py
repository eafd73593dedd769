"""Making, listing and renaming studies."""
