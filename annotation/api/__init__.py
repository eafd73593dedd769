"""The researcher's API from batch to gold set. The rater's is `annotation.views.rater_api`."""
