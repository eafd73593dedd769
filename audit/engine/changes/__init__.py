"""What an intervention changed: two analyses side by side, and its price."""
