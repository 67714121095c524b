"""What is in a corpus of reviews. It runs alone, with no torch, or as the start of `reviews`."""
