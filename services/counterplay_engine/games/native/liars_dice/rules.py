"""The rules of Liar's Dice, as OpenSpiel has them.

Each player rolls its dice in secret. They then take turns to bid that so many of all the dice show some face,
each bid higher than the last, until one calls the other a liar. The highest face counts as every face.
Bids are numbered from the lowest, and the call is the action after them. Faces are numbered from 0.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from counterplay_engine.kernel import Floats, Ints


@dataclass(frozen=True)
class Rules:
    dice: int  # for each player
    faces: int
    quantity_first: bool = True  # whether bids rank by quantity and then face, or by face and then quantity

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> "Rules":
        """From OpenSpiel's parameters."""
        return cls(
            parameters["numdice"], parameters["dice_sides"], parameters["bidding_rule"] == "reset-face"
        )

    @property
    def bids(self) -> int:
        return 2 * self.dice * self.faces

    @property
    def first_bid_feature(self) -> int:
        """OpenSpiel's tensor has the seat, then each die of the hand, and then a flag for each action."""
        return 2 + self.dice * self.faces

    @property
    def features(self) -> int:
        return self.first_bid_feature + self.bids + 1

    @property
    def infosets(self) -> int:
        """Of both players. Any subset of the bids can be made, in one order."""
        return math.comb(self.dice + self.faces - 1, self.dice) << self.bids

    @property
    def nodes(self) -> int:
        """Of OpenSpiel's tree, which rolls one die at a time. Each subset of bids but the empty one is called."""
        rolls: list[int] = [self.faces**rolled for rolled in range(2 * self.dice + 1)]
        return sum(rolls[:-1]) + rolls[-1] * ((2 << self.bids) - 1)

    @cached_property
    def hands(self) -> Ints:
        """(hands, dice), each sorted."""
        return np.array(list(itertools.combinations_with_replacement(range(self.faces), self.dice)))

    @cached_property
    def claims(self) -> Ints:
        """(bids, 2): each bid's quantity and face."""
        claims = list(itertools.product(range(1, 2 * self.dice + 1), range(self.faces)))
        return np.array(claims if self.quantity_first else sorted(claims, key=lambda claim: claim[1]))

    def hand_odds(self) -> Floats:
        """(hands,)"""
        repeats = [math.prod(map(math.factorial, np.bincount(hand))) for hand in self.hands]
        return np.array([math.factorial(self.dice) / count / self.faces**self.dice for count in repeats])

    def bidder_payoffs(self) -> Floats:
        """(bids, hands, hands): what the bidder wins when called. Which hand is whose does not matter."""
        quantity, face = self.claims.T
        matches = ((self.hands == face[:, None, None]) | (self.hands == self.faces - 1)).sum(axis=2)
        return np.where(matches[:, :, None] + matches[:, None, :] >= quantity[:, None, None], 1.0, -1.0)
