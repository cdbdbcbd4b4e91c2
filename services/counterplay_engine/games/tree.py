"""Games given by a tree, and the builder that compiles one to the sequence form."""

import json
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.errors import InputError
from counterplay_engine.games.form import SequenceForm, Units
from counterplay_engine.games.rows import Rows
from counterplay_engine.games.treeplex import Treeplex
from counterplay_engine.kernel import Floats, Indices

MAX_NODES = 20_000_000
CHANCE, LEAF = 2, 3


class Infoset(NamedTuple):
    """What a person, or OpenSpiel, calls one information set and its actions."""

    name: str
    labels: Sequence[str]
    actions: Sequence[int] = ()  # OpenSpiel's action ids
    history: Sequence[int] = ()  # the OpenSpiel actions that lead to one of its states


class Nodes(NamedTuple):
    """The tree itself, for playing episodes. The root is node 0, and a node's children are consecutive."""

    actor: NDArray[np.uint8]  # a seat, CHANCE or LEAF
    first_child: Indices
    children: Indices
    first_sequence: Indices  # at a decision: that of its first action
    odds: NDArray[np.float32]  # below a chance node: this outcome's probability
    payoff: NDArray[np.float32]  # at a leaf: normalised, to player 1


@dataclass(frozen=True, eq=False)
class TreeGame:
    form: SequenceForm
    nodes: Nodes
    units: Units
    name: str
    openspiel: bool  # whether OpenSpiel loads this game by its name
    packed_infosets: bytes  # compressed, as they outweigh the sequence form and few calls need them

    def infosets(self) -> list[list[Infoset]]:
        """Each seat's information sets, in the order of its treeplex."""
        seats = json.loads(zlib.decompress(self.packed_infosets))
        return [[Infoset(*fields) for fields in seat] for seat in seats]


def check_constant_sum(name: str, first: Floats, second: Floats) -> None:
    """Refuse payoffs whose sum over the two players varies by more than rounding can explain."""
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        raise InputError(f"{name} has a payoff that is NaN or infinite; payoffs must be finite numbers")
    totals = first + second
    if np.ptp(totals) > 1e-9 * np.ptp(first) + 1e-15 * max(np.abs(first).max(), np.abs(second).max()):
        raise InputError(
            f"{name} is general-sum: the players' payoffs add up to {totals.min():.12g} in one outcome and "
            f"{totals.max():.12g} in another. Use a zero-sum or constant-sum game"
        )


class TreeBuilder:
    """Collects a tree from a walk that visits parents first, and starts at node 0."""

    def __init__(self) -> None:
        self._start = (array("I", [1]), array("I", [1]))
        self._parent = (array("I"), array("I"))
        self._infosets: tuple[list[Infoset], list[Infoset]] = ([], [])
        self._leaves = array("d")
        self._forks = array("I")
        self._odds = array("f", [1.0])

    def add_infoset(self, seat: int, parent: int, infoset: Infoset) -> int:
        """Add a set that follows the seat's sequence `parent`, and return its first action's sequence."""
        first = self._start[seat][-1]
        self._start[seat].append(first + len(infoset.labels))
        self._parent[seat].append(parent)
        self._infosets[seat].append(infoset)
        return first

    def _fork(self, node: int, actor: int, first_sequence: int, odds: Sequence[float]) -> int:
        first_child = len(self._odds)
        self._forks.extend((node, actor, first_child, len(odds), first_sequence))
        self._odds.extend(odds)
        return first_child

    def add_decision(self, node: int, seat: int, first_sequence: int, actions: int) -> int:
        """Returns the first child's node."""
        return self._fork(node, seat, first_sequence, [1.0] * actions)

    def add_chance(self, node: int, odds: Sequence[float]) -> int:
        """Returns the first child's node."""
        return self._fork(node, CHANCE, 0, odds)

    def _nodes(self, leaves: Floats, payoffs: Floats) -> Nodes:
        forks, count = np.array(self._forks, np.uint32).reshape(-1, 5), len(self._odds)
        links, payoff = np.zeros((4, count), np.uint32), np.zeros(count, np.float32)
        links[0] = LEAF
        links[:, forks[:, 0]] = forks[:, 1:].T
        payoff[leaves.astype(np.int64)] = payoffs
        return Nodes(links[0].astype(np.uint8), links[1], links[2], links[3], np.array(self._odds), payoff)

    def add_leaf(self, node: int, first: int, second: int, chance: float, payoffs: Sequence[float]) -> None:
        """Add a leaf that the seats reach by the sequences `first` and `second` (0 is the empty one)."""
        self._leaves.extend((node, first, second, chance, *payoffs))

    def build(self, name: str, openspiel: bool = False) -> TreeGame:
        from scipy import sparse

        leaves, first, second, chance, payoff, other_payoff = np.frombuffer(self._leaves).reshape(-1, 6).T
        check_constant_sum(name, payoff, other_payoff)
        units = Units.spanning(payoff)
        row_player, column_player = (
            Treeplex(np.array(start, np.uint32), np.array(parent, np.uint32))
            for start, parent in zip(self._start, self._parent, strict=True)
        )
        matrix = sparse.csr_array(
            (chance * units.normalise(payoff), (first.astype(np.int32), second.astype(np.int32))),
            shape=(row_player.sequences, column_player.sequences),
        )
        matrix.eliminate_zeros()
        row_payoffs, column_payoffs = (
            Rows(own.indptr.astype(np.uint32), own.indices.astype(np.uint32), own.data)
            for own in (matrix, (-matrix.T).tocsr())
        )
        form = SequenceForm((row_player, column_player), (row_payoffs, column_payoffs))
        nodes = self._nodes(leaves, units.normalise(payoff))
        return TreeGame(
            form, nodes, units, name, openspiel, zlib.compress(json.dumps(self._infosets).encode(), 1)
        )
