"""The Training service."""
