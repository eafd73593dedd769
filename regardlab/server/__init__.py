"""The web server, and what stands in front of every page."""
