"""The Solver service."""
