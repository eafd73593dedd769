"""The sentences behind a report's figures."""
