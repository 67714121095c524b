"""From raw text to arrays of ids."""
