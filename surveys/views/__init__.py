"""The pages of participants, and of the researcher who runs the survey."""
