"""A matrix game seen from the side that builds a portfolio, and what a construction returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import Equilibrium, solve
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.kernel import Floats, Ints

CLOSE = 1e-8  # normalised costs this near each other are the same


@dataclass(frozen=True, eq=False)
class Problem:
    payoffs: Floats  # (m, n), normalised, to the free player; the restricted player has the columns

    @classmethod
    def of(cls, game: MatrixGame, seat: int) -> "Problem":
        return cls(game.normalised if seat == 1 else np.ascontiguousarray(-game.normalised.T))

    @cached_property
    def game(self) -> MatrixGame:
        return MatrixGame(self.payoffs)

    @cached_property
    def equilibrium(self) -> Equilibrium:
        return solve(self.game, Clock())

    @property
    def value(self) -> float:
        return self.equilibrium.value

    def losses(self, portfolio: Floats) -> Floats:
        """The restricted game from the portfolio's side: (k, m)."""
        return -(portfolio @ self.payoffs.T)

    def pure(self, columns: Ints | list[int]) -> Floats:
        portfolio = np.zeros((len(columns), self.payoffs.shape[1]))
        portfolio[np.arange(len(columns)), columns] = 1.0
        return portfolio


@dataclass(frozen=True)
class Settings:
    seed: int
    normalisation: str
    gradients: int
    scale: float
    grounding: str
    grounding_epsilon: float  # normalised

    def clipped(self) -> "Settings":
        return replace(self, normalisation="clip")


class Found(NamedTuple):
    portfolio: Floats  # (k, n)
    lower_bound: float = 0.0  # on the pessimistic cost of any portfolio of the method's kind and this size
    margin: float = 0.0  # the certificate's τ, where there is one


Method = Callable[[Problem, int, Settings, Clock], Found]
