"""More training texts by back-translation, and whether they help."""
