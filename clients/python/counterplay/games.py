"""A game that the services have accepted."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from counterplay.sources import Floats
from counterplay.transport import local
from counterplay.transport.protocol import Transport
from counterplay_api import arrays
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.games_pb2 import DescribeGameRequest, FindInfosetsRequest, GameDetails


class Infoset(NamedTuple):
    """A point at which a player acts. Its probabilities are `policy[start : start + len(labels)]`."""

    name: str
    start: int
    labels: tuple[str, ...]
    parent: int  # the position in the policy of the player's previous action, or -1
    actions: tuple[int, ...]  # OpenSpiel's ids
    history: tuple[int, ...]  # the OpenSpiel actions that lead to one of its states

    def label(self, action: int) -> str:
        """A name for the entry of the policy vector at `start + action`."""
        return f"{self.name}: {self.labels[action]}" if self.name else self.labels[action]


class Game:
    def __init__(
        self, message: results_pb2.Game, transport: Transport | None, details: GameDetails | None = None
    ) -> None:
        """`transport` leads to the services that hold the game. One from a file has its details instead."""
        self.message, self.transport, self._details = message, transport, details
        self.rules: Any = None  # the OpenSpiel object whose tree this is a copy of, if it is one
        self._moves: Sequence[Sequence[tuple[tuple[int, ...], tuple[int, ...]]]] = ()

    def copy_of(self, rules: Any, moves: Sequence[Sequence[tuple[tuple[int, ...], tuple[int, ...]]]]) -> None:
        """Tie a copied tree to its OpenSpiel object. `moves` has each seat's sets' actions and histories."""
        self.rules, self._moves = rules, moves

    @property
    def name(self) -> str:
        return self.message.name

    @property
    def kind(self) -> str:
        """One of "matrix", "tree", "native" and "large". The last two are trees too large to compile."""
        return self.message.kind

    @property
    def actions(self) -> tuple[int, ...]:
        """The length of each player's policy vector."""
        return tuple(self.message.actions[:])

    @property
    def details(self) -> GameDetails:
        if self._details is None and self.message.ref.HasField("matrix"):
            self._details = GameDetails(payoffs=self.message.ref.matrix.payoffs)
        if self.kind == "native":
            return GameDetails()
        if self._details is None:
            assert self.transport
            request = DescribeGameRequest(game=self.message.ref)
            (self._details,) = self.transport.stream("games", "DescribeGame", request)
        return self._details

    @property
    def payoffs(self) -> Floats:
        """A matrix game's payoffs to player 1."""
        if self.kind != "matrix":
            raise InvalidInput(
                f"{self.name} is a tree, so it has no payoff matrix; try normal_form(game=...)"
            )
        return arrays.get(self.details.payoffs)

    @cached_property
    def infosets(self) -> tuple[list[Infoset], list[Infoset]]:
        """Each player's information sets, in the order of the policy vector. A matrix game has one each."""
        seats: tuple[list[Infoset], list[Infoset]] = [], []
        if self.kind == "native":
            raise LimitExceeded(
                f"{self.name} has too many information sets to list; ask for one with game.infoset(seat, name), "
                "and keep a result with save"
            )
        if self.kind == "matrix":
            for seat, names in enumerate((self.message.row_labels, self.message.column_labels)):
                ids = range(self.actions[seat])
                seats[seat].append(Infoset("", 0, tuple(names or map(str, ids)), -1, tuple(ids), ()))
            return seats
        for i in self.details.infosets:
            earlier = seats[i.player - 1]
            start = earlier[-1].start + len(earlier[-1].labels) if earlier else 0
            actions, history = (
                self._moves[i.player - 1][len(earlier)] if self._moves else (i.actions, i.history)
            )
            earlier.append(Infoset(i.name, start, tuple(i.labels), i.parent, tuple(actions), tuple(history)))
        return seats

    def infoset(self, seat: int, key: str | int) -> Infoset:
        """The information set of seat 0 or 1 that has this name, or this position of the policy vector."""
        if seat not in (0, 1):
            raise InvalidInput(f"a seat is 0 or 1, not {seat!r}")
        if self.kind == "native":
            return self._native_infoset(seat, key)
        for infoset in self.infosets[seat]:
            if key == infoset.name or key in range(infoset.start, infoset.start + len(infoset.labels)):
                return infoset
        raise InvalidInput(f"player {seat + 1} of {self.name} has no information set for {key!r}")

    def _native_infoset(self, seat: int, key: str | int) -> Infoset:
        request = FindInfosetsRequest(game=self.name, player=seat + 1)
        if isinstance(key, str):
            request.names.append(key)
        else:
            request.positions.append(key)
        (i,) = (self.transport or self._own_services).call("games", "FindInfosets", request).infosets
        return Infoset(i.name, i.start, tuple(i.labels), i.parent, tuple(i.actions), tuple(i.history))

    @cached_property
    def _own_services(self) -> Transport:
        """For a native game from a file. Naming its sets reads and writes nothing in the data folder."""
        return local.embedded(local.data_folder())

    @cached_property
    def labels(self) -> tuple[list[str], list[str]]:
        """A name for each entry of each player's policy vector."""
        first, second = (
            [infoset.label(action) for infoset in seat for action in range(len(infoset.labels))]
            for seat in self.infosets
        )
        return first, second

    def is_like(self, other: "Game") -> bool:
        """Whether policies of the other game are policies of this one, though the payoffs may differ."""
        if (self.kind, self.actions) != (other.kind, other.actions):
            return False
        if self.kind in ("native", "large"):
            return self.name.partition("(")[0] == other.name.partition("(")[0]
        if self.kind == "matrix" and not (self.message.row_labels and other.message.row_labels):
            return True
        return self.message.ref == other.message.ref or self.labels == other.labels

    def __repr__(self) -> str:
        return f"Game({self.name!r}, kind={self.kind!r}, actions={self.actions})"
