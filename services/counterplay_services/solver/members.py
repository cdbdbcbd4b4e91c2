"""The policies that callers bring, checked against their game, and the networks that go back to them."""

from typing import TYPE_CHECKING

import numpy as np

from counterplay_api import arrays
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.common_pb2 import Members, Networks
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.checks import checked_policy
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.named_arrays import Arrays

if TYPE_CHECKING:
    from counterplay_engine.training.neural.network import Member
    from counterplay_engine.training.neural.world import World

MAX_MEMBERS = 5000


def count(given: Members) -> int:
    if given.HasField("networks"):
        found = (*given.networks.w1.shape, 0)[0]
    else:
        found = (*given.policies.first.shape, 0)[0] if given.HasField("policies") else len(given.uniform)
    if found == 0:
        raise InvalidInput("the population is empty; give at least one member")
    if found > MAX_MEMBERS:
        raise LimitExceeded(f"a population of {found:,} members is past the limit of {MAX_MEMBERS:,}")
    return int(found)


def _vectors(given: Members, form: SequenceForm) -> list[Profile]:
    size, uniform = count(given), set(given.uniform)
    if not given.HasField("policies"):
        return [form.uniform()] * size
    tables = arrays.get_pair(given.policies)
    if tables[0].ndim != 2 or tables[1].ndim != 2 or len(tables[1]) != size:
        raise InvalidInput("the policies need one row for each member, for both players")

    def member(index: int) -> Profile:
        whose = f"member {index}'s policy for player" if size > 1 else "the policy of player"
        first, second = (
            checked_policy(form.treeplexes[s], tables[s][index], f"{whose} {s + 1}") for s in SEATS
        )
        return first, second

    return [form.uniform() if index in uniform else member(index) for index in range(size)]


def open_world(game: Game, device: str) -> "World":
    from counterplay_engine.training.neural.world import choose_device, world_of

    if isinstance(game, MatrixGame):
        raise InvalidInput(f"{game.name} is a matrix, whose exact responses cost less than any network")
    return world_of(game, choose_device(device))


def as_networks(given: Members, world: "World") -> list["Member"]:
    """Tabular policies become the networks that fit them best."""
    from counterplay_engine.training.neural import fitting, network

    size, simulator = count(given), world.simulator
    if given.HasField("networks"):
        layers: Arrays = {name: arrays.get(getattr(given.networks, name)) for name in network.Weights._fields}
        network.check(layers, simulator.encoding.features, simulator.actions)
        return network.from_arrays(layers, simulator.device)
    if not given.HasField("policies"):
        return [fitting.uniform(simulator)] * size
    return [fitting.fit(world, policies) for policies in _vectors(given, world.game.form)]


def as_vectors(given: Members, game: Game) -> list[Profile]:
    if not given.HasField("networks"):
        return _vectors(given, game.form)
    world = open_world(game, "cpu")
    return [world.table.policies(member) for member in as_networks(given, world)]


def put_networks(message: Networks, members: list["Member"], world: "World") -> None:
    from counterplay_engine.training.neural import network

    for name, values in network.to_arrays(members).items():
        arrays.put(getattr(message, name), values)
    encoding = world.simulator.encoding
    message.tensors.extend(encoding.tensors)
    if encoding.projection is not None:
        arrays.put(message.projection, np.asarray(encoding.projection))
