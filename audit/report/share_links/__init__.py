"""Read-only links to a report."""
