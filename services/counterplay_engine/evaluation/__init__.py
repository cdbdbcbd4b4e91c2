"""Measuring policies and populations, exactly where the game allows it."""
