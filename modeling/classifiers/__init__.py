"""Regard classifiers: recipes, honest evaluation, the fairness check, storage and pages."""
