"""Turning a policy that answers batches of observations into a table over a native game's information sets."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games.native.observations import ABSENT, Features, Observations
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Bools, Floats, Ints, kernel

# (observations, legal, seat) -> probabilities, of shapes (n, features), (n, actions) and (n, actions)
ArrayPolicy = Callable[[Features, Bools, int], NDArray[Any]]

TOLERANCE = 1e-6  # about what single precision leaves of a network's value anyway
_SETS_AT_ONCE = 2048  # a small network's activations then stay in the processor's cache
_BATCHES_PER_REPORT = 64
_ROUNDING = 0.01  # of a row's sum, which allows for half precision
_PAYOFF_RANGE = 2.0


class NumberedGame(Protocol):
    """What we need of `NativeGame`."""

    @property
    def form(self) -> SequenceForm: ...

    def levels(self, seat: int) -> Ints: ...

    def observe(self, seat: int, infosets: Ints) -> Observations: ...

    def infoset(self, seat: int, index: int) -> Infoset: ...


class Table(NamedTuple):
    policy: Floats  # uniform at the sets that were skipped
    error: float  # against no opponent does its normalised payoff differ from the true policy's by more


@kernel
def _select(treeplex: Treeplex, first: int, last: int, floor: float, odds: Floats, asked: Bools) -> None:
    """Mark the sets of one level that are worth asking about. Until then, they are taken to be uniform."""
    start, parent = treeplex
    for i in range(first, last):
        asked[i] = odds[parent[i]] > floor and start[i + 1] - start[i] > 1
        odds[start[i] : start[i + 1]] = odds[parent[i]]


@kernel
def _record(
    treeplex: Treeplex, infosets: Ints, legal: Bools, answers: Floats, policy: Floats, odds: Floats
) -> int:
    """Returns the first row that is not a distribution over its legal actions, or ABSENT."""
    for row in range(infosets.size):
        total, stray = 0.0, 0.0
        for action in range(legal.shape[1]):
            if not answers[row, action] >= 0.0:
                return row
            total += answers[row, action] * legal[row, action]
            stray += answers[row, action] * (not legal[row, action])
        if not (abs(total - 1.0) <= _ROUNDING and stray <= _ROUNDING):
            return row
        sequence = np.int64(treeplex.start[infosets[row]])
        width = treeplex.start[infosets[row] + 1] - sequence
        for action in range(legal.shape[1]):
            if legal[row, action]:
                policy[sequence - 1] = answers[row, action] / total
                odds[sequence] *= width * policy[sequence - 1]
                sequence += 1
    return ABSENT


@kernel
def _chance_of_a_skipped_set(treeplex: Treeplex, policy: Floats, asked: Bools, chances: Floats) -> float:
    """A bound, whatever the opponent does: after each action, suppose that the worst set always follows."""
    start, parent = treeplex
    chances[:] = 0.0
    for i in range(parent.size - 1, -1, -1):
        chance = 0.0
        for sequence in range(start[i], start[i + 1]):
            chance += policy[sequence - 1] * chances[sequence]
        if not asked[i] and start[i + 1] - start[i] > 1:
            chance = 1.0
        chances[parent[i]] = max(chances[parent[i]], chance)
    return float(chances[0])


def tabulate(
    game: NumberedGame, seat: int, probabilities: ArrayPolicy, clock: Clock, tolerance: float = TOLERANCE
) -> Table:
    """The seat's policy, with an error of at most `tolerance`.

    A set is skipped if the policy's own chance of playing to it is tiny beside that of uniform play. Uniform
    play meets a first skipped set at most once in a game, so those tiny shares add up to a bound.
    """
    treeplex, levels = game.form.treeplexes[seat], game.levels(seat).tolist()
    policy, asked = treeplex.uniform(), np.zeros(levels[-1], np.bool_)
    odds = np.ones(treeplex.sequences)  # each sequence's probability, over that under uniform play
    for first, last in itertools.pairwise(levels):
        _select(treeplex, first, last, tolerance / _PAYOFF_RANGE, odds, asked)
        wanted = first + np.flatnonzero(asked[first:last])
        for batch, begin in enumerate(range(0, wanted.size, _SETS_AT_ONCE)):
            infosets = wanted[begin : begin + _SETS_AT_ONCE]
            if batch % _BATCHES_PER_REPORT == 0:
                clock.expired(
                    note=f"tabulating player {seat + 1}'s policy: set {infosets[0]:,} of {levels[-1]:,}"
                )
            features, legal = game.observe(seat, infosets)
            answers = np.ascontiguousarray(probabilities(features, legal.copy(), seat), np.float64)
            if answers.shape != legal.shape:
                raise InputError(
                    f"the policy gave probabilities of shape {answers.shape}, and not {legal.shape}"
                )
            if (row := _record(treeplex, infosets, legal, answers, policy, odds)) != ABSENT:
                infoset = game.infoset(seat, int(infosets[row]))
                raise InputError(
                    f"at player {seat + 1}'s information set {infoset.name!r} the policy gave "
                    f"{answers[row].round(4).tolist()}; give a distribution over the actions {infoset.actions}"
                )
    return Table(policy, _PAYOFF_RANGE * _chance_of_a_skipped_set(treeplex, policy, asked, odds))
