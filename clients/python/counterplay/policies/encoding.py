"""Turning the policies that a user brings into vectors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from counterplay import sources
from counterplay.games import Game
from counterplay.policies import networks
from counterplay.policies.networks import Network
from counterplay.sources import Floats
from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.common_pb2 import Members


def is_openspiel(policy: Any) -> bool:
    return hasattr(policy, "action_probabilities")


def is_code(policy: Any) -> bool:
    return is_openspiel(policy) and not isinstance(policy, Network)


def vector(game: Game, policy: Any, seat: int) -> Floats:
    if is_openspiel(policy):
        from counterplay.policies import openspiel

        return openspiel.to_vector(game, policy, seat)
    given = sources.numbers(policy, f"player {seat + 1}'s policy")
    if given.shape != (game.actions[seat],):
        raise InvalidInput(
            f"player {seat + 1}'s policy has shape {given.shape}, "
            f"but that player has {game.actions[seat]} actions"
        )
    return given


def _is_uniform(member: Any) -> bool:
    return isinstance(member, str) and member == "uniform"


def _seats(member: Any) -> Sequence[Any]:
    if is_openspiel(member):
        return member, member
    if isinstance(member, str) or not hasattr(member, "__len__") or len(member) != 2:
        kinds = 'two vectors (one for each player), an OpenSpiel policy, a Network or "uniform"'
        raise InvalidInput(f"a policy is {kinds}, not {str(member)[:60]!r}")
    return list(member)


def put_members(message: Members, game: Game, members: Any) -> None:
    if hasattr(members, "networks"):  # a Population
        members = members.networks or members.members
    if isinstance(members, str) or not isinstance(members, Iterable):
        raise InvalidInput("members must be a list of policies")
    members = list(members)
    message.uniform.extend(index for index, member in enumerate(members) if _is_uniform(member))
    others = [member for member in members if not _is_uniform(member)]
    if all(isinstance(member, Network) for member in others):
        if others and not message.uniform and networks.are_alike(others):
            networks.pack(message.networks, others)
        else:
            for network in others:
                networks.pack(message.unlike_networks.add(), [network])
        return
    if game.kind == "large":
        raise InvalidInput(
            f"{game.name} is too large for a table of probabilities; bring each policy as a counterplay.Network, "
            "or give one OpenSpiel policy to `exploitability`"
        )
    tables = np.zeros((len(members), game.actions[0])), np.zeros((len(members), game.actions[1]))
    for index, member in enumerate(members):
        for seat, policy in enumerate(() if _is_uniform(member) else _seats(member)):
            tables[seat][index] = vector(game, policy, seat)
    arrays.put_pair(message.policies, tables)


def vectors(game: Game, members: Any, seat: int, what: str) -> Floats:
    """One seat's policies as a table, from an array, a list of policies or a Population."""
    if hasattr(members, "networks"):
        members = [pair[seat] for pair in members.members] or members.networks
    if isinstance(members, list | tuple) and any(map(is_openspiel, members)):
        members = [vector(game, member, seat) for member in members]
    return sources.numbers(members, what)
