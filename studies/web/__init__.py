"""What the researcher's pages of every app stand on."""
