"""Back-translation: translators for its legs, the round trips, and what they yield."""
