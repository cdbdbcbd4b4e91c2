"""The sequence form: two treeplexes and a payoff operator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from counterplay_engine.errors import LimitError
from counterplay_engine.games.sequence_form.payoffs import MatrixPayoffs, PayoffOperator, SwappedPayoffs
from counterplay_engine.games.sequence_form.rows import Rows
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats

SEATS = (0, 1)
Profile = tuple[Floats, Floats]  # one vector for each seat


@dataclass(frozen=True)
class SequenceForm:
    treeplexes: tuple[Treeplex, Treeplex]
    payoffs: PayoffOperator

    @classmethod
    def of_matrix(cls, normalised: Floats) -> "SequenceForm":
        m, n = normalised.shape
        return cls((Treeplex.simplex(m), Treeplex.simplex(n)), MatrixPayoffs(normalised))

    @property
    def size(self) -> int:
        """About how many additions one pass over the game takes."""
        return self.payoffs.size + sum(treeplex.sequences for treeplex in self.treeplexes)

    def swapped(self) -> "SequenceForm":
        """The same game with the seats exchanged."""
        if self.payoffs.matrix is not None:
            return SequenceForm.of_matrix(np.negative(self.payoffs.matrix.T, order="C"))
        return SequenceForm((self.treeplexes[1], self.treeplexes[0]), SwappedPayoffs(self.payoffs))

    def gradient(self, seat: int, opponent_plan: Floats) -> Floats:
        """What each of the seat's sequences earns against the opponent's plan."""
        out = np.empty(self.treeplexes[seat].sequences)
        self.payoffs.gradient(seat, opponent_plan, out)
        return out

    def require_explicit(self) -> None:
        if not self.payoffs.is_explicit:
            raise LimitError(
                "this game's payoffs are too many to write into a linear program; use an iterative method, "
                "such as dcfr"
            )

    def explicit_rows(self) -> tuple[Rows, Rows]:
        self.require_explicit()
        assert self.payoffs.rows
        return self.payoffs.rows

    def to_scipy(self, seat: int) -> Any:
        """The seat's payoffs as a sparse array: (own sequences, opponent's sequences)."""
        return self.explicit_rows()[seat].to_scipy(self.treeplexes[1 - seat].sequences)

    def plans(self, policies: Profile) -> Profile:
        return self.treeplexes[0].plan(policies[0]), self.treeplexes[1].plan(policies[1])

    def policies(self, plans: Profile) -> Profile:
        return self.treeplexes[0].policy(plans[0]), self.treeplexes[1].policy(plans[1])

    def uniform(self) -> Profile:
        return self.treeplexes[0].uniform(), self.treeplexes[1].uniform()
