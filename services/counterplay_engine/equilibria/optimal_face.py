"""One player's equilibrium plans, as a polytope that programs can search."""

from typing import Any

import numpy as np

from counterplay_engine.equilibria import response, sequence_lp
from counterplay_engine.games.sequence_form import forbidden
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.kernel import Bools, Floats

# An action that falls short by less than this may be optimal, as the equilibrium itself is only so accurate.
_NEARLY_BEST = 1e-7
# A move that can lose this much has a probability below every tolerance, and is left out.
_RULED_OUT = 1e9
_NEGLIGIBLE = 1e-10  # a probability that is a solver's rounding


def usable_sequences(form: SequenceForm, seat: int, plans: Profile) -> Bools:
    """Those that the seat's equilibrium plans may play: the best responses to the opponent's, given in `plans`."""
    treeplex = form.treeplexes[seat]
    shortfalls = response.shortfalls(treeplex, form.gradient(seat, plans[1 - seat]))
    usable = shortfalls <= _NEARLY_BEST * forbidden.stake(form, form.policies(plans))
    if form.payoffs.has_outliers:
        usable &= forbidden.worst_payoffs(form, seat) > -_RULED_OUT
    return forbidden.playable(treeplex, usable | (plans[seat] > 0))


class OptimalFace:
    """The plans of player 1 that guarantee as much as the one in `plans`, a pair of equilibrium plans.

    Programs search it in `subgame`, which has only player 1's usable sequences.
    """

    def __init__(self, form: SequenceForm, plans: Profile) -> None:
        self._form = form
        self.usable = usable_sequences(form, 0, plans)
        self.subgame = forbidden.Subgame.of(form, (self.usable, np.ones(form.treeplexes[1].sequences, bool)))
        self.stake = forbidden.stake(form, form.policies(plans))
        self.guarantee = -response.response_value(form, 1, plans[0])

    def constraints(self) -> tuple[Any, Any]:
        """The rows of `sequence_lp.program` over the stake: those that are at most 0, and those that make a plan."""
        own, other = self.subgame.form.treeplexes
        matrix = sequence_lp.program(own, other, self.subgame.form.to_scipy(1) / self.stake).matrix
        return matrix[: other.sequences], matrix[other.sequences :]

    def shortfall(self, plan: Floats) -> float:
        """How much less a plan of the whole game guarantees, relative to the stake."""
        return (self.guarantee + response.response_value(self._form, 1, plan)) / self.stake

    def whole_plan(self, variables: Floats) -> Floats:
        """The plan in the whole game, from a program's solution that starts with the subgame's plan."""
        own = self.subgame.form.treeplexes[0]
        policy = own.policy(variables[: own.sequences])
        cleaned = own.policy(np.append(1.0, np.where(policy < _NEGLIGIBLE, 0.0, policy)))
        raw_plan, cleaned_plan = (self.subgame.whole_plan(0, own.plan(each)) for each in (policy, cleaned))
        # A tiny probability is mostly rounding, but against an outlier it can be what deters a move.
        return (
            cleaned_plan
            if self.shortfall(cleaned_plan) <= self.shortfall(raw_plan) + _NEGLIGIBLE
            else raw_plan
        )
