"""The simulator and branching views: many episodes at once, in tensors. Only `encoding` loads no torch."""
