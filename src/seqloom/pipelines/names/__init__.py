"""Which language a surname comes from."""
