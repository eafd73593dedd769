"""A study's raters: how they are invited and introduced, and how well they work."""
