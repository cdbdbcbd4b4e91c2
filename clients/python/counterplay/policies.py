"""Turning the policies that a user brings into vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from counterplay import sources
from counterplay.games import Game
from counterplay.sources import Floats
from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.solver_pb2 import MeasureRequest


def is_openspiel(policy: Any) -> bool:
    return hasattr(policy, "action_probabilities")


def vector(game: Game, policy: Any, seat: int) -> Floats:
    if is_openspiel(policy):
        from counterplay import openspiel

        return openspiel.to_vector(game, policy, seat)
    given = sources.numbers(policy, f"player {seat + 1}'s policy")
    if given.shape != (game.actions[seat],):
        raise InvalidInput(
            f"player {seat + 1}'s policy has shape {given.shape}, but that player has {game.actions[seat]} actions"
        )
    return given


def _is_uniform(member: Any) -> bool:
    return isinstance(member, str) and member == "uniform"


def _seats(member: Any) -> Sequence[Any]:
    if is_openspiel(member):
        return member, member
    if isinstance(member, str) or not hasattr(member, "__len__") or len(member) != 2:
        raise InvalidInput(
            f'a policy is two vectors (one for each player), an OpenSpiel policy or "uniform", not {str(member)[:60]!r}'
        )
    return list(member)


def put_members(request: MeasureRequest, game: Game, members: Sequence[Any]) -> None:
    request.uniform.extend(index for index, member in enumerate(members) if _is_uniform(member))
    if len(members) == len(request.uniform) == 1:
        return
    tables = np.zeros((len(members), game.actions[0])), np.zeros((len(members), game.actions[1]))
    for index, member in enumerate(members):
        for seat, policy in enumerate(() if _is_uniform(member) else _seats(member)):
            tables[seat][index] = vector(game, policy, seat)
    arrays.put_pair(request.policies, tables)
