"""Ways to construct a portfolio."""
