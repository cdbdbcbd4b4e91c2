"""Phantom tic-tac-toe and Dark Hex: board games in which neither player sees the other's stones."""
