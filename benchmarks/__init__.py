"""Timings and quality figures, each beside its peer."""
