"""What every API route stands on, and the routes of studies, their members and their jobs."""
