"""Records in, a frozen result out. Nothing here imports Django or loads a model."""
