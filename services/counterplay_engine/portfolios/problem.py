"""A game as the free player sees it, and the game that a portfolio restricts it to.

The free player is always in the first seat here, and the restricted player in the second. A portfolio is
(k, policy length), and all payoffs are normalised.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import best_response, tremble
from counterplay_engine.equilibria.solve import EXACT, Equilibrium, solve_form
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form import forbidden
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.payoffs import SparsePayoffs
from counterplay_engine.games.sequence_form.rows import Rows
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats, Ints

CLOSE = 1e-8  # costs this near each other are the same
SOLVE_SECONDS = 120.0  # after which the game's value is known only within bounds


@dataclass(frozen=True, eq=False)
class Problem:
    game: Game
    form: SequenceForm
    seat: int  # the restricted player's, in the original game
    scale: float  # the size of a normalised payoff in the game's units
    clock: Clock  # for solving the game
    action_labels: Callable[[], Sequence[str]] = field(repr=False)  # for each entry of a member's policy
    solve_seconds: float = SOLVE_SECONDS

    @classmethod
    def of(cls, game: Game, seat: int, clock: Clock, solve_seconds: float = SOLVE_SECONDS) -> "Problem":
        form = game.form if seat == 1 else game.form.swapped()
        return cls(
            game, form, seat, game.units.scale, clock, partial(game.action_labels, seat), solve_seconds
        )

    @property
    def is_matrix(self) -> bool:
        return self.form.payoffs.matrix is not None

    @property
    def payoffs(self) -> Floats:
        """In a matrix: (m, n), to the free player. The restricted player has the columns."""
        assert self.form.payoffs.matrix is not None
        return self.form.payoffs.matrix

    @property
    def free(self) -> Treeplex:
        return self.form.treeplexes[0]

    @property
    def restricted(self) -> Treeplex:
        return self.form.treeplexes[1]

    @cached_property
    def equilibrium(self) -> Equilibrium:
        return solve_form(self.form, self.clock.limited(self.solve_seconds), scale=self.scale)

    @cached_property
    def stake(self) -> float:
        return forbidden.stake(self.form, self.equilibrium.policies)

    @property
    def value(self) -> float:
        """What the free player is known to be sure of, so that a cost is never overstated."""
        return self.equilibrium.lower

    @property
    def value_is_exact(self) -> bool:
        return self.equilibrium.exploitability <= EXACT * self.stake

    @cached_property
    def _tremble(self) -> Floats:
        return np.zeros(self.restricted.sequences) if self.is_matrix else tremble(self.form, 1)

    def punishment(self, plan: Floats) -> tuple[Floats, float]:
        """The restricted player's best response to the free player's plan, and what that plan then wins."""
        gradient = self.form.gradient(1, plan)
        response = best_response(self.restricted, gradient + self._tremble)
        return response, -float(gradient @ response)

    def punish(self, plan: Floats) -> Floats:
        return self.punishment(plan)[0]

    def restricted_game(self, plans: Floats) -> SequenceForm:
        """The game in which the restricted player draws one of these plans."""
        if self.is_matrix:
            return SequenceForm.of_matrix(self.payoffs @ plans[:, 1:].T)
        wins = np.array([np.zeros(self.free.sequences), *(self.form.gradient(0, plan) for plan in plans)])
        payoffs = SparsePayoffs(Rows.of(np.ascontiguousarray(wins.T)), Rows.of(-wins))
        return SequenceForm((self.free, Treeplex.simplex(len(plans))), payoffs)

    def plans(self, portfolio: Floats) -> Floats:
        return np.array([self.restricted.plan(policy) for policy in portfolio])

    def policies(self, plans: Floats) -> Floats:
        return np.array([self.restricted.policy(plan) for plan in plans])

    def pure(self, columns: Ints | list[int]) -> Floats:
        """In a matrix, the portfolio of these actions."""
        portfolio = np.zeros((len(columns), self.payoffs.shape[1]))
        portfolio[np.arange(len(columns)), columns] = 1.0
        return portfolio
