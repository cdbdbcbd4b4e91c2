"""Oracles, which find responses and keep the population."""
