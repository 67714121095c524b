"""A classifier of Chinese reviews, with an analysis of their corpus."""
