"""A study as one zip, which another installation imports and recomputes."""
