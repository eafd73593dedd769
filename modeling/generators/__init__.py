"""Generators: the language models under audit."""
