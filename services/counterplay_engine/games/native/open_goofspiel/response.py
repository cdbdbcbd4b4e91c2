"""What a best response wins against one policy, and bounds on what it wins against a mixture.

Values are in the game's own units. The game is symmetric, so its value is 0, and exploitability is the mean of
the two seats' values. A policy that ignores its seat has the same value in both, and needs only one call.
Policies are given tensors on the CPU. A clock's listener can stop the work, but its time limit does not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games.native.open_goofspiel.induction import Induction, Response
from counterplay_engine.games.native.open_goofspiel.responder import Responder
from counterplay_engine.games.native.open_goofspiel.rules import Rules, check_room_for_mixture
from counterplay_engine.games.native.open_goofspiel.states import MergedStates
from counterplay_engine.games.tabulation import Probabilities

TOLERANCE = 1e-6  # about what single precision leaves of a value anyway
# Each candidate is played against every member, so trying all the members' responses would be quadratic.
_MEMBER_RESPONSES_TRIED = 2


class Bounds(NamedTuple):
    """Both allow for skipped states, and hold up to single-precision rounding."""

    lower: float  # `responder` wins at least this
    upper: float  # not even a responder that is told which member was drawn wins more
    responder: Responder


def best_response(
    rules: Rules, policy: Probabilities, seat: int, clock: Clock, tolerance: float = TOLERANCE
) -> Response:
    """The best response to `policy` when that plays in `seat`, with an error of at most `tolerance`."""
    return Induction(MergedStates(rules, clock), policy, seat).run(tolerance, clock)


def mixture_bounds(
    rules: Rules,
    members: Sequence[Probabilities],
    weights: ArrayLike,
    seat: int,
    clock: Clock,
    tolerance: float = TOLERANCE,
) -> Bounds:
    """Bounds on what a best response wins when one member is drawn to play a whole episode in `seat`.

    Play reveals the member, so the true best response depends on history. The responder here is the best of a
    few that see only the state: the responses to the heaviest members, and to the members' mean probabilities.
    """
    mixture = _heaviest_first(members, weights)
    if len(mixture) == 1:
        only = best_response(rules, mixture[0][1], seat, clock, tolerance)
        return Bounds(only.value - only.error, only.value + only.error, only.responder)
    check_room_for_mixture(rules)

    def mean_policy(features: Tensor, legal: Tensor, seat: int) -> Tensor:
        answers = [weight * member(features.clone(), legal.clone(), seat) for weight, member in mixture]
        return torch.stack(answers).sum(0)

    responses, candidates = len(mixture) + 1, min(len(mixture), _MEMBER_RESPONSES_TRIED) + 1
    passes = _Passes(
        MergedStates(rules, clock), seat, tolerance, clock, responses + candidates * len(mixture)
    )

    def certified(responder: Responder) -> tuple[float, Responder]:
        results = ((weight, passes.run(member, responder)) for weight, member in mixture)
        return sum(weight * (result.value - result.error) for weight, result in results), responder

    # Only the best candidate so far is kept, as a responder can take hundreds of megabytes.
    upper, best = 0.0, None
    for rank, (weight, member) in enumerate(mixture):
        response = passes.run(member)
        upper += weight * (response.value + response.error)
        if rank < _MEMBER_RESPONSES_TRIED:
            best = _better(best, certified(response.responder))
        del response
    lower, responder = _better(best, certified(passes.run(mean_policy).responder))
    return Bounds(lower, upper, responder)


def _better(held: tuple[float, Responder] | None, new: tuple[float, Responder]) -> tuple[float, Responder]:
    return new if held is None or new[0] > held[0] else held


def _heaviest_first(
    members: Sequence[Probabilities], weights: ArrayLike
) -> list[tuple[float, Probabilities]]:
    """The members that can be drawn, with their chances."""
    shares = np.asarray(weights, np.float64)
    if shares.shape != (len(members),) or not (shares >= 0).all() or not 0 < shares.sum() < np.inf:
        raise InputError(
            f"a mixture of {len(members)} members has the weights {shares.tolist()}; give each member one "
            "finite weight, none negative and not all zero"
        )
    shares = shares / shares.sum()
    return [(float(shares[i]), members[i]) for i in np.argsort(-shares, kind="stable") if shares[i] > 0]


class _Passes:
    """Runs a known number of inductions over the same states, and reports them as one piece of work."""

    def __init__(self, states: MergedStates, seat: int, tolerance: float, clock: Clock, count: int) -> None:
        self._states, self._seat, self._tolerance, self._clock = states, seat, tolerance, clock
        self._count, self._finished = count, 0

    def run(self, policy: Probabilities, fixed: Responder | None = None) -> Response:
        response = Induction(self._states, policy, self._seat, fixed).run(
            self._tolerance, Clock(listener=self._report)
        )
        self._finished += 1
        return response

    def _report(self, done: float, note: str) -> None:
        self._clock.expired(
            (self._finished + done) / self._count, f"pass {self._finished + 1} of {self._count}, {note}"
        )
