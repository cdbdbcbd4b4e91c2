"""Games given by a tree, and the builder that compiles one to the sequence form."""

import json
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.form import SequenceForm, Units
from counterplay_engine.games.rows import Rows
from counterplay_engine.games.treeplex import Treeplex
from counterplay_engine.kernel import Floats

MAX_NODES = 20_000_000


class Infoset(NamedTuple):
    """What a person, or OpenSpiel, calls one information set and its actions."""

    name: str
    labels: Sequence[str]
    actions: Sequence[int] = ()  # OpenSpiel's action ids
    history: Sequence[int] = ()  # the OpenSpiel actions that lead to one of its states


@dataclass(frozen=True, eq=False)
class TreeGame:
    form: SequenceForm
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
    """Collects information sets and leaves, parents first, from a walk of a game tree."""

    def __init__(self) -> None:
        self._start = (array("I", [1]), array("I", [1]))
        self._parent = (array("I"), array("I"))
        self._infosets: tuple[list[Infoset], list[Infoset]] = ([], [])
        self._leaves = array("d")

    def add_infoset(self, seat: int, parent: int, infoset: Infoset) -> int:
        """Add a set that follows the seat's sequence `parent`, and return its first action's sequence."""
        first = self._start[seat][-1]
        self._start[seat].append(first + len(infoset.labels))
        self._parent[seat].append(parent)
        self._infosets[seat].append(infoset)
        return first

    def add_leaf(self, first: int, second: int, chance: float, payoffs: Sequence[float]) -> None:
        """Add a leaf that the seats reach by the sequences `first` and `second` (0 is the empty one)."""
        self._leaves.extend((first, second, chance, *payoffs))

    def build(self, name: str, openspiel: bool = False) -> TreeGame:
        from scipy import sparse

        first, second, chance, payoff, other_payoff = np.frombuffer(self._leaves).reshape(-1, 5).T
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
        return TreeGame(form, units, name, openspiel, zlib.compress(json.dumps(self._infosets).encode(), 1))
