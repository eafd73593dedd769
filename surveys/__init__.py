"""Participants write sentences."""
