"""The stages of any sequence-to-sequence task, for a task to put in its namespace."""
