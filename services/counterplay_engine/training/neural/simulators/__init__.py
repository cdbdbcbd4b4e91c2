"""Batched simulators."""
