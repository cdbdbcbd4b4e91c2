"""A tree game seen from the free player's side, and the game that a portfolio restricts it to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import best_response, tremble
from counterplay_engine.equilibria.solve import Equilibrium, solve
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.payoffs import SparsePayoffs
from counterplay_engine.games.sequence_form.rows import Rows
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.problem import Found, Settings

_SOLVE_SECONDS = 120  # after which the game's value is known only within bounds


class Trained(NamedTuple):
    """The restricted player's side of a population."""

    plans: Floats  # (members, sequences)
    mixture: Floats  # the least exploitable one


@dataclass(frozen=True, eq=False)
class TreeProblem:
    original: TreeGame
    seat: int  # the restricted one
    clock: Clock
    train: Callable[[Clock], Trained] = field(repr=False)
    _trained: list[Trained] = field(default_factory=list)

    @cached_property
    def game(self) -> TreeGame:
        """With the restricted player in the second seat."""
        swapped = self.original.form.swapped()
        return self.original if self.seat == 1 else replace(self.original, sequence_form=swapped)

    @property
    def free(self) -> Treeplex:
        return self.game.form.treeplexes[0]

    @property
    def bound(self) -> Treeplex:
        return self.game.form.treeplexes[1]

    @cached_property
    def equilibrium(self) -> Equilibrium:
        return solve(self.game, self.clock.limited(_SOLVE_SECONDS))

    def trained(self, clock: Clock) -> Trained:
        if not self._trained:
            self._trained.append(self.train(clock))
        return self._trained[0]

    @cached_property
    def _tremble(self) -> Floats:
        return tremble(self.game.form, 1)

    def punishment(self, plan: Floats) -> tuple[Floats, float]:
        """The restricted player's best response to the free player's plan, and what that plan then wins."""
        gradient = self.game.form.gradient(1, plan)
        response = best_response(self.bound, gradient + self._tremble)
        return response, -float(gradient @ response)

    def punish(self, plan: Floats) -> Floats:
        return self.punishment(plan)[0]

    def gradients(self, plans: Floats) -> Floats:
        """What each of the free player's sequences earns against each member: (k, sequences)."""
        return np.array([self.game.form.gradient(0, plan) for plan in plans])

    def restricted(self, plans: Floats) -> TreeGame:
        """The game in which the restricted player draws one of these plans."""
        wins = np.vstack([np.zeros(self.free.sequences), self.gradients(plans)])
        payoffs = Rows.of(np.ascontiguousarray(wins.T)), Rows.of(-wins)
        return replace(
            self.game,
            sequence_form=SequenceForm((self.free, Treeplex.simplex(len(plans))), SparsePayoffs(*payoffs)),
        )

    def plans(self, policies: Floats) -> Floats:
        return np.array([self.bound.plan(policy) for policy in policies])

    def policies(self, plans: Floats) -> Floats:
        return np.array([self.bound.policy(plan) for plan in plans])


TreeMethod = Callable[[TreeProblem, int, Settings, Clock], Found]
