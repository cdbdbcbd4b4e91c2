"""Portfolios in tree games: k policies of one player, against the whole strategy space of the other."""
