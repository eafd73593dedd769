"""Making and configuring a survey."""
