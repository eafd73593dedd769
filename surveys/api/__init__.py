"""Surveys and their sentences in the API. Participants write on the pages alone."""
