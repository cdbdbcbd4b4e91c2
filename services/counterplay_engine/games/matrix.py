"""Games given by a payoff matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.game import Game, Matrix, View
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays, pack_json, unpack_json

MAX_CELLS = 40_000_000
MAX_ACTIONS = 1_000_000
MAX_PAYOFF = 1e300


def check_shape(rows: int, columns: int) -> None:
    """Refuse a matrix by its shape, before any memory is spent on it."""
    if rows < 1 or columns < 1:
        raise InputError(f"the payoff matrix is {rows} × {columns}; each player needs at least one action")
    if rows * columns > MAX_CELLS or max(rows, columns) > MAX_ACTIONS:
        raise LimitError(
            f"a {rows:,} × {columns:,} payoff matrix is past the limit of {MAX_CELLS:,} cells and "
            f"{MAX_ACTIONS:,} actions a player; use a smaller game"
        )


@dataclass(frozen=True, eq=False)
class MatrixGame(Game):
    payoffs: Floats  # (m, n), to player 1, in the game's own units
    name: str = "matrix"
    labels: tuple[Sequence[str], Sequence[str]] = ((), ())  # empty where the actions have no names

    kind = "matrix"
    views = frozenset({View.MATRIX, View.SEQUENCE_FORM})
    openspiel = False

    def __post_init__(self) -> None:
        if self.payoffs.ndim != 2:
            raise InputError(
                f"payoffs must be a 2-D table with a row for each of player 1's actions, "
                f"but these have shape {self.payoffs.shape}"
            )
        check_shape(*self.payoffs.shape)
        if not -MAX_PAYOFF <= self.payoffs.min() <= self.payoffs.max() <= MAX_PAYOFF:
            row, column = np.argwhere(~(np.abs(self.payoffs) <= MAX_PAYOFF))[0]
            raise InputError(
                f"the payoff in row {row + 1}, column {column + 1} is {self.payoffs[row, column]} "
                f"(counting from 1); replace NaN and infinite payoffs with finite numbers within ±1e300"
            )
        for player, (labels, actions) in enumerate(zip(self.labels, self.payoffs.shape, strict=True), 1):
            if labels and len(labels) != actions:
                raise InputError(f"player {player} has {actions} actions but {len(labels)} labels")

    @cached_property
    def units(self) -> Units:
        # The value lies between what pure strategies guarantee, and a move that nobody plays changes neither.
        maximin, minimax = self.payoffs.min(axis=1).max(), self.payoffs.max(axis=0).min()
        return Units.around(self.payoffs, float(maximin), float(minimax))

    @property
    def matrix(self) -> Matrix:
        return self

    @cached_property
    def normalised(self) -> Floats:
        return np.ascontiguousarray(self.units.normalise(self.payoffs))

    @cached_property
    def form(self) -> SequenceForm:
        return SequenceForm.of_matrix(self.normalised)

    @property
    def policy_lengths(self) -> tuple[int, int]:
        rows, columns = self.payoffs.shape
        return rows, columns

    def infosets(self) -> list[list[Infoset]]:
        return [
            [Infoset("", labels or [str(action) for action in range(actions)])]
            for labels, actions in zip(self.labels, self.payoffs.shape, strict=True)
        ]

    def to_arrays(self) -> Arrays:
        return {"about": pack_json({"name": self.name, "labels": self.labels}), "payoffs": self.payoffs}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "MatrixGame":
        about = unpack_json(arrays["about"])
        return cls(arrays["payoffs"], about["name"], tuple(about["labels"]))
