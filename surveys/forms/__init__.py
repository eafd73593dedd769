"""What participants and researchers fill in."""
