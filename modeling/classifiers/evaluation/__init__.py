"""How good a classifier is, on sentences that it has not seen."""
