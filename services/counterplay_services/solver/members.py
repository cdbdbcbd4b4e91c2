"""The policies that callers bring, checked against their game, and the networks that go back to them."""

from typing import TYPE_CHECKING

from counterplay_api import arrays, migration, networks
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1 import common_pb2
from counterplay_api.v1.common_pb2 import Members, Networks, Table
from counterplay_api.vectors import Vector
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.sequence_form.checks import checked_policy, checked_sparse_policy
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.learning.devices import choose_device
from counterplay_engine.policies.base import Policy
from counterplay_engine.policies.tabular import StoredTable, TabularPolicy, UniformPolicy
from counterplay_services.storage.vectors import VectorStore

if TYPE_CHECKING:
    from counterplay_engine.policies.network import StoredNetworks

MAX_MEMBERS = 5000


def has_networks(given: Members) -> bool:
    return given.HasField("networks") or bool(given.unlike_networks)


def count(given: Members) -> int:
    migration.upgrade_networks(given.networks)  # an older SDK sends them as format 1 stored them
    if given.HasField("networks"):
        found = networks.count(given.networks)
    elif given.HasField("policies"):
        found = given.policies.first.shape[0] if given.policies.first.shape else 0
    else:
        found = len(given.uniform) + len(given.tables) + sum(map(networks.count, given.unlike_networks))
    if found <= 0:
        raise InvalidInput("the population is empty; give at least one member")
    if found > MAX_MEMBERS:
        raise LimitExceeded(f"a population of {found:,} members is past the limit of {MAX_MEMBERS:,}")
    return int(found)


def _tables(given: Members, game: Game) -> list[Policy]:
    size, uniform, tables = count(given), set(given.uniform), arrays.get_pair(given.policies)
    if tables[0].ndim != 2 or tables[1].ndim != 2 or len(tables[1]) != size:
        raise InvalidInput("the policies need one row for each member, for both players")

    def member(index: int) -> Policy:
        whose = _whose(index, size)
        first, second = (
            checked_policy(game.form.treeplexes[s], tables[s][index], f"{whose} {s + 1}") for s in SEATS
        )
        return TabularPolicy(game, (first, second))

    return [UniformPolicy() if index in uniform else member(index) for index in range(size)]


def _table(message: Table, whose: str, game: Game, vectors: VectorStore | None) -> Policy:
    """It is read and checked only when it is needed, as it may take hundreds of megabytes."""
    game.require(View.SEQUENCE_FORM)

    def read(given: common_pb2.Vector, seat: int) -> Floats:
        if given.id and vectors is None:
            raise InvalidInput("only Measure takes a policy vector by its id; send the values")
        vector = vectors.get(given.id) if vectors and given.id else Vector.of(given)
        treeplex, what = game.form.treeplexes[seat], f"{whose} {seat + 1}"
        if vector.positions is None:
            return checked_policy(treeplex, vector.values, what)
        return checked_sparse_policy(treeplex, vector.positions, vector.values, what)

    return StoredTable(game, lambda: (read(message.first, 0), read(message.second, 1)))


def _whose(index: int, size: int) -> str:
    return f"member {index}'s policy for player" if size > 1 else "the policy of player"


def _networks(message: Networks, game: Game, device: str) -> list[Policy]:
    from counterplay_engine.policies.network import StoredNetworks

    if not game.has(View.SIMULATOR):
        raise InvalidInput(f"{game.name} is a matrix, whose exact responses cost less than any network")
    if not networks.count(message):
        raise InvalidInput("a group of networks is empty; give at least one")
    projection = arrays.get(message.projection) if message.HasField("projection") else None
    stored = StoredNetworks(message.architecture, networks.get(message), tuple(message.tensors), projection)
    return stored.policies(game, choose_device(device))


def as_policies(
    given: Members, game: Game, device: str = "cpu", vectors: VectorStore | None = None
) -> list[Policy]:
    size = count(given)
    if given.HasField("networks"):
        return _networks(given.networks, game, device)
    if given.HasField("policies"):
        return _tables(given, game)
    policies = [policy for group in given.unlike_networks for policy in _networks(group, game, device)]
    others = sorted(set(range(size)) - set(given.uniform))
    policies += [
        _table(table, _whose(i, size), game, vectors) for i, table in zip(others, given.tables, strict=False)
    ]
    for index in sorted(given.uniform):
        policies.insert(index, UniformPolicy())
    assert len(policies) == size
    return policies


def as_vectors(given: Members, game: Game) -> list[Profile]:
    return [policy.tabulate(game).policies for policy in as_policies(given, game)]


def put_networks(message: Networks, stored: "StoredNetworks") -> None:
    networks.put(message, stored.architecture, stored.parameters)
    message.tensors.extend(stored.tensors)
    if stored.projection is not None:
        arrays.put(message.projection, stored.projection)
