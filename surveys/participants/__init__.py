"""A participant's way through the survey, from consent to withdrawal."""
