"""Sentences as vectors: encoders, word vectors, and their cache."""
