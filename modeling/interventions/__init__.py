"""Interventions: each turns a generator into another generator."""
