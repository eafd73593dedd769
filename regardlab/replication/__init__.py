"""Replicates the thesis from its published data."""
