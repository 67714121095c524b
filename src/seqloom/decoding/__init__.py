"""Greedy, beam and exhaustive search, over any model that can take one step."""
