"""Everything that loads a model."""
