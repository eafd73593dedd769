"""From ratings to a gold set: the majority, rulings, and the frozen result."""
