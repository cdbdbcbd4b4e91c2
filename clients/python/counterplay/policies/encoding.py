"""Turning the policies that a user brings into vectors."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from counterplay import sources
from counterplay.games import Game
from counterplay.policies import networks
from counterplay.policies.batched import BatchedPolicy
from counterplay.policies.networks import Network
from counterplay.sources import Floats
from counterplay_api import arrays, streams
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.common_pb2 import Members, Table
from counterplay_api.vectors import Vector

_FLOAT_BYTES = 8
Refer = Callable[[Vector], str]


def is_openspiel(policy: Any) -> bool:
    return hasattr(policy, "action_probabilities")


def _holds_vectors(game: Game, policy: Any) -> bool:
    """Whether it is what `to_openspiel` gives for a table in this native game."""
    source = getattr(policy, "source", None)
    return isinstance(source, Game) and game.kind == "native" and source.is_like(game)


def needs_judge(game: Game, policy: Any) -> bool:
    """Whether it answers one state at a time, in a game that has too many to ask about."""
    is_code = is_openspiel(policy) and not isinstance(policy, Network) and not _holds_vectors(game, policy)
    return is_code and game.kind in ("native", "large")


def _no_table(game: Game) -> InvalidInput:
    return InvalidInput(
        f"{game.name} is too large to turn this policy into a table of probabilities; bring each policy as a "
        "counterplay.Network, or give one BatchedPolicy or OpenSpiel policy to `exploitability`"
    )


def vector(game: Game, policy: Any, seat: int) -> Floats:
    if _holds_vectors(game, policy):
        if seat not in policy.vectors:
            raise InvalidInput(f"this policy does not play for player {seat + 1}")
        policy = policy.vectors[seat]
    if is_openspiel(policy):
        from counterplay.policies import openspiel

        if game.kind == "native":
            raise _no_table(game)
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
    if isinstance(member, BatchedPolicy):
        raise InvalidInput("a BatchedPolicy is Python code, so only `exploitability` takes one")
    if isinstance(member, str) or not hasattr(member, "__len__") or len(member) != 2:
        kinds = 'two vectors (one for each player), an OpenSpiel policy, a Network or "uniform"'
        raise InvalidInput(f"a policy is {kinds}, not {str(member)[:60]!r}")
    return list(member)


def _put_table(message: Table, pair: Sequence[Vector], refer: Refer | None) -> None:
    for field, own in zip((message.first, message.second), pair, strict=True):
        if refer and own.is_large:
            field.id = refer(own)
        else:
            own.put(field)


def put_members(message: Members, game: Game, members: Any, refer: Refer | None = None) -> None:
    """In a native game, `refer` gives the ids by which large vectors travel."""
    if hasattr(members, "networks"):  # a Population
        members = members.networks or members.members
    if game.kind == "native" and hasattr(members, "sparse"):  # its members
        for index in range(len(members)):
            _put_table(message.tables.add(), members.sparse(index), refer)
        return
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
        raise _no_table(game)
    if game.kind == "native":
        for member in others:
            pair = [Vector(vector(game, policy, seat)) for seat, policy in enumerate(_seats(member))]
            _put_table(message.tables.add(), pair, refer)
        return
    tables = np.zeros((len(members), game.actions[0])), np.zeros((len(members), game.actions[1]))
    for index, member in enumerate(members):
        for seat, policy in enumerate(() if _is_uniform(member) else _seats(member)):
            tables[seat][index] = vector(game, policy, seat)
    arrays.put_pair(message.policies, tables)


def vectors(game: Game, members: Any, seat: int, what: str) -> Floats:
    """One seat's policies as a table, from an array, a list of policies or a Population."""
    if hasattr(members, "networks"):
        if len(members.payoffs) * game.actions[seat] * _FLOAT_BYTES > streams.MAX_UPLOAD_BYTES:
            raise LimitExceeded(
                f"{len(members.payoffs)} policies of {game.name} are past the limit of 1 GiB; compress the payoff "
                "table, with the method optimal"
            )
        members = [pair[seat] for pair in members.members] or members.networks
    if isinstance(members, list | tuple) and any(map(is_openspiel, members)):
        members = [vector(game, member, seat) for member in members]
    return sources.numbers(members, what)
