"""Forbidden moves: those that can cost their player an outlier, as when a user marks one with a huge penalty.

A game is solved without them first, which leaves the answer the same whatever the penalty is.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.payoffs import ORDINARY, SparsePayoffs
from counterplay_engine.games.sequence_form.treeplex import Treeplex, close_downward
from counterplay_engine.kernel import Bools, Floats

Allowed = tuple[Bools, Bools]  # for each seat, a flag for each sequence


def playable(treeplex: Treeplex, flags: Bools) -> Bools:
    """The flagged sequences that some plan can play without the others; or all, if there is no such plan."""
    kept = flags.copy()
    close_downward(treeplex, kept)
    return kept if kept[0] else np.ones_like(kept)


def worst_payoffs(form: SequenceForm, seat: int) -> Floats:
    """The lowest payoff of each of the seat's sequences, or 0 if that is lower."""
    return np.asarray(np.minimum(form.to_scipy(seat).min(axis=1).toarray().ravel(), 0.0))


def safe_sequences(form: SequenceForm, seat: int) -> Bools:
    """The sequences that are left without the seat's forbidden moves. If no plan avoids those, all of them."""
    treeplex = form.treeplexes[seat]
    if not form.payoffs.has_outliers:
        return np.ones(treeplex.sequences, bool)
    return playable(treeplex, worst_payoffs(form, seat) >= -ORDINARY)


class Subgame(NamedTuple):
    """A game with only some of its moves."""

    form: SequenceForm
    whole: SequenceForm
    allowed: Allowed

    @classmethod
    def of(cls, whole: SequenceForm, allowed: Allowed) -> "Subgame":
        """`allowed` is as `playable` returns it."""
        if allowed[0].all() and allowed[1].all():
            return cls(whole, whole, allowed)
        if (matrix := whole.payoffs.matrix) is not None:
            return cls(SequenceForm.of_matrix(matrix[np.ix_(allowed[0][1:], allowed[1][1:])]), whole, allowed)
        first, second = (whole.treeplexes[seat].restricted(allowed[seat]) for seat in SEATS)
        payoffs = SparsePayoffs.of_scipy(whole.to_scipy(0)[allowed[0]][:, allowed[1]])
        return cls(SequenceForm((first, second), payoffs), whole, allowed)

    def whole_plan(self, seat: int, plan: Floats) -> Floats:
        widened = np.zeros(self.allowed[seat].size)
        widened[self.allowed[seat]] = plan
        return widened

    def whole_policy(self, seat: int, policy: Floats) -> Floats:
        if self.form is self.whole:
            return policy
        return self.whole.treeplexes[seat].policy(
            self.whole_plan(seat, self.form.treeplexes[seat].plan(policy))
        )

    def whole_policies(self, policies: Profile) -> Profile:
        return self.whole_policy(0, policies[0]), self.whole_policy(1, policies[1])


def clipped(form: SequenceForm, limit: float, scale: float = 1.0) -> SequenceForm:
    """The game with its payoffs cut off at ±`limit`, and then divided by `scale`."""
    if form.payoffs.matrix is not None:
        return SequenceForm.of_matrix(np.clip(form.payoffs.matrix, -limit, limit) / scale)
    first, second = (
        rows._replace(value=np.clip(rows.value, -limit, limit) / scale) for rows in form.explicit_rows()
    )
    return SequenceForm(form.treeplexes, SparsePayoffs(first, second))


def stake(form: SequenceForm, policies: Profile) -> float:
    """The size of the payoffs that these policies bring into play: 1, unless they play for outliers."""
    if not form.payoffs.has_outliers:
        return 1.0
    first, second = form.plans(policies)
    stakes = np.empty(first.size)
    form.payoffs.stakes(0, second, stakes)
    return max(float(first @ stakes), 1.0)
