"""Classifiers in the API. Every model runs in a job, never in the request."""
