"""A study's lexica: their versions, their editor, and the search for new terms."""
