"""The pages of studies, their members and jobs, and of accounts."""
