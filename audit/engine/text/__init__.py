"""Words, their forms, terms and the prompt within a sentence. No Django."""
