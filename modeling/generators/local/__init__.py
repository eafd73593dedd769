"""Generators whose model runs in this process."""
