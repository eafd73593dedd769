"""Who researches in a study."""
