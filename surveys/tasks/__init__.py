"""A participant's tasks: which comes next, and the sentence that they submit."""
