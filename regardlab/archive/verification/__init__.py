"""Recomputing an archive's figures."""
