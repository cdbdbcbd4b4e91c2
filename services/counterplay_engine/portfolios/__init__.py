"""Portfolios: a few strategies that stand in for an opponent, and what assuming them costs."""
