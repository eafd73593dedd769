"""Classifiers: recipes, honest evaluation, the fairness check, storage and pages."""
