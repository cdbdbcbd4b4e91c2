"""Compiling a tree to the sequence form."""

import json
import zlib
from array import array
from collections.abc import Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.nodes import CHANCE, LEAF, Nodes, expectiminimax
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.sequence_form.payoffs import SparsePayoffs
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Floats

# Raise this when a game would compile differently, so that no tree from before is served from the cache.
REVISION = 2
_LARGEST_SINGLE = 1e30  # nodes hold payoffs in single precision


def check_constant_sum(name: str, first: Floats, second: Floats) -> None:
    """Refuse payoffs whose sum over the two players varies by more than rounding can explain."""
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        raise InputError(f"{name} has a payoff that is NaN or infinite; payoffs must be finite numbers")
    totals = first + second
    # Each outcome is allowed its own rounding, so that one huge payoff excuses no other outcome.
    rounding = 1e-9 * np.abs(first - np.median(first)) + 1e-15 * (np.abs(first) + np.abs(second))
    rounding += np.median(rounding)
    if (totals - rounding).max() > (totals + rounding).min():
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
        self._leaves = array("d")  # for each: its node, both sequences, its chance and both payoffs
        self._forks = array(
            "I"
        )  # for each inner node: itself, its actor, first child, width and first sequence
        self._odds = array("f", [1.0])  # for each node: its probability, if chance leads to it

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

    def _nodes(self) -> Nodes:
        """With no payoffs yet."""
        count = len(self._odds)
        forks, actors, first_children, widths, first_sequences = (
            np.array(self._forks, np.uint32).reshape(-1, 5).T
        )
        nodes = Nodes(
            actor=np.full(count, LEAF, np.uint8),
            first_child=np.zeros(count, np.uint32),
            children=np.zeros(count, np.uint32),
            first_sequence=np.zeros(count, np.uint32),
            odds=np.array(self._odds),
            payoff=np.zeros(count, np.float32),
        )
        nodes.actor[forks], nodes.first_child[forks] = actors, first_children
        nodes.children[forks], nodes.first_sequence[forks] = widths, first_sequences
        return nodes

    def add_leaf(self, node: int, first: int, second: int, chance: float, payoffs: Sequence[float]) -> None:
        """Add a leaf that the seats reach by the sequences `first` and `second` (0 is the empty one)."""
        self._leaves.extend((node, first, second, chance, *payoffs))

    def build(self, name: str, openspiel: bool = False) -> TreeGame:
        from scipy import sparse

        leaves, first, second, chance, payoff, other_payoff = np.frombuffer(self._leaves).reshape(-1, 6).T
        check_constant_sum(name, payoff, other_payoff)
        nodes, leaf_nodes = self._nodes(), leaves.astype(np.int64)
        values = np.zeros(nodes.actor.size)
        values[leaf_nodes] = payoff
        # With perfect information the value differs, but it avoids a forbidden move just the same.
        rough_value = expectiminimax(nodes, values)
        units = Units.around(payoff, rough_value, rough_value)
        nodes.payoff[leaf_nodes] = np.clip(units.normalise(payoff), -_LARGEST_SINGLE, _LARGEST_SINGLE)
        row_player, column_player = (
            Treeplex(np.array(start, np.uint32), np.array(parent, np.uint32))
            for start, parent in zip(self._start, self._parent, strict=True)
        )
        matrix = sparse.csr_array(
            (chance * units.normalise(payoff), (first.astype(np.int32), second.astype(np.int32))),
            shape=(row_player.sequences, column_player.sequences),
        )
        form = SequenceForm((row_player, column_player), SparsePayoffs.of_scipy(matrix))
        return TreeGame(
            form, nodes, units, name, openspiel, zlib.compress(json.dumps(self._infosets).encode(), 1)
        )
