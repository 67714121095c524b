"""Reading, cleaning and splitting labelled texts, for a task to put in its namespace."""
