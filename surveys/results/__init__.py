"""What a survey has collected, as the researcher sees and exports it."""
