"""The sequence form: two treeplexes and a sparse payoff matrix."""

from dataclasses import dataclass

import numpy as np

from counterplay_engine.games.rows import Rows, multiply
from counterplay_engine.games.treeplex import Treeplex
from counterplay_engine.kernel import Floats

SEATS = (0, 1)
Profile = tuple[Floats, Floats]  # one vector for each seat


@dataclass(frozen=True)
class Units:
    """The map between a game's own payoffs and the range [-1, 1] that every solver works in."""

    centre: float
    scale: float

    @classmethod
    def spanning(cls, payoffs: Floats) -> "Units":
        low, high = float(payoffs.min()) / 2, float(payoffs.max()) / 2
        return cls(high + low, high - low or 1.0)

    def normalise(self, payoffs: Floats) -> Floats:
        return (payoffs - self.centre) / self.scale

    def payoff(self, normalised: float) -> float:
        return self.centre + self.scale * normalised


@dataclass(frozen=True)
class SequenceForm:
    treeplexes: tuple[Treeplex, Treeplex]
    # For each seat, its own normalised payoffs weighted by chance: (own sequences, opponent's sequences).
    payoffs: tuple[Rows, Rows]

    @classmethod
    def of_matrix(cls, normalised: Floats) -> "SequenceForm":
        m, n = normalised.shape
        padded = np.zeros((m + 1, n + 1))
        padded[1:, 1:] = normalised
        payoffs = Rows.dense(padded), Rows.dense(np.negative(padded.T, order="C"))
        return cls((Treeplex.simplex(m), Treeplex.simplex(n)), payoffs)

    @property
    def size(self) -> int:
        """Stored numbers for one seat, which is about what one pass over the game costs."""
        return self.payoffs[0].value.size + sum(treeplex.sequences for treeplex in self.treeplexes)

    def gradient(self, seat: int, opponent_plan: Floats) -> Floats:
        """What each of the seat's sequences earns against the opponent's plan."""
        out = np.empty(self.treeplexes[seat].sequences)
        multiply(self.payoffs[seat], opponent_plan, out)
        return out

    def plans(self, policies: Profile) -> Profile:
        return self.treeplexes[0].plan(policies[0]), self.treeplexes[1].plan(policies[1])

    def policies(self, plans: Profile) -> Profile:
        return self.treeplexes[0].policy(plans[0]), self.treeplexes[1].policy(plans[1])

    def uniform(self) -> Profile:
        return self.treeplexes[0].uniform(), self.treeplexes[1].uniform()
