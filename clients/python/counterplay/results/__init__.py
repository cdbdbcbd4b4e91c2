"""The objects that calls return."""
