"""The word-vector trainer. Nothing here imports torch."""
