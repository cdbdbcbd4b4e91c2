"""Exploitability in open-bid Goofspiel that is too large to compile: exact for one policy, bounded for a mixture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.game import Game
from counterplay_engine.games.native.open_goofspiel.rules import Rules, check_room_for_mixture, policy_rows
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.tabulation import Probabilities
from counterplay_engine.policies.base import Observations, Policy
from counterplay_engine.policies.mixture import MixturePolicy

if TYPE_CHECKING:
    from torch import Tensor

# By the bound of `policy_rows`. This takes in 7 cards in random order, and 10 in a fixed one.
_QUICK_ROWS = 15_000_000


def _rules_of(game: Game) -> Rules:
    """Raises the reason if the game has no exact response by merged states."""
    rules = game.rules()
    if rules is None or rules.get_type().short_name != "goofspiel":
        raise InputError(f"{game.name} is too large for an exact best response; use a learned judge")
    return Rules.of(rules)


def check(game: Game, is_mixture: bool) -> None:
    """Refuse at once what `exploitability` cannot do."""
    rules = _rules_of(game)
    if is_mixture:
        check_room_for_mixture(rules)


def is_quick(game: Game) -> bool:
    """Whether an exact response to one network takes only seconds."""
    try:
        return policy_rows(_rules_of(game)) <= _QUICK_ROWS
    except InputError:
        return False


def _as_function(policy: Policy) -> Probabilities:
    return lambda features, legal, seat: policy.probabilities(Observations(features), legal, seat)


class _Responses(Policy):
    def __init__(self, by_seat: Sequence[Probabilities]) -> None:
        self._by_seat = by_seat

    def probabilities(self, observations: Observations, legal: "Tensor", seat: int) -> "Tensor":
        return self._by_seat[seat](observations.features, legal, seat)


def exploitability(game: Game, members: Sequence[Policy], mixtures: Profile, clock: Clock) -> Measurement:
    import torch

    from counterplay_engine.games.native.open_goofspiel.response import mixture_bounds

    rules, mixture = _rules_of(game), MixturePolicy(members, mixtures).on(torch.device("cpu"))
    found, is_mixed = [], False
    for seat in SEATS[:1] if mixture.ignores_seat else SEATS:
        weights, policies = zip(*(part for part in mixture.components(seat) if part[0]), strict=True)
        found.append(mixture_bounds(rules, list(map(_as_function, policies)), weights, seat, clock))
        is_mixed |= len(policies) > 1
    lower = sum(bounds.lower for bounds in found) / len(found) / game.units.scale
    upper = sum(bounds.upper for bounds in found) / len(found) / game.units.scale
    responder = _Responses([found[-1].responder, found[0].responder])
    if is_mixed:  # no exploitability is negative, though a responder that ignores history may lose
        return Measurement(max(lower, 0.0), mixtures, responder=responder, upper_bound=upper)
    return Measurement((lower + upper) / 2, mixtures, error_bound=(upper - lower) / 2, responder=responder)
