"""Networks and count models."""
