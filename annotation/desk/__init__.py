"""The rater's desk: which item comes next, and how an answer is stored."""
