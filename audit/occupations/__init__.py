"""The occupations that sentences give each group. No Django."""
