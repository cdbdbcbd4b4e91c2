"""The policies that users bring and take away."""
