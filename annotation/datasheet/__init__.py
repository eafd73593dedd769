"""Publishing a gold set: its datasheet (Gebru et al. 2021), and a dataset that carries it."""
