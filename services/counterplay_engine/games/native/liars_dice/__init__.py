"""Liar's Dice: a tree of public bids, with a matrix of hand against hand at each call."""
