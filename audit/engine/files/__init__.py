"""Tables of generations, labels and texts that were made elsewhere. No Django."""
