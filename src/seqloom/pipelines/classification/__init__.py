"""The stages of any text classifier, for a task to put in its namespace."""
