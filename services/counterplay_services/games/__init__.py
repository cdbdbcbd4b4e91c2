"""The Games service."""
