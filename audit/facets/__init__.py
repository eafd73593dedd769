"""Themes that a lexicon defines: counting them, a study's lexica, and finding new ones."""
