"""The payoffs of a sequence form, as an operator: a plan goes in, and a gradient comes out."""

import abc
from functools import cached_property
from typing import Any

import numpy as np

from counterplay_engine.games.sequence_form.rows import Rows, multiply
from counterplay_engine.kernel import Floats

ORDINARY = 1 + 1e-9  # the largest ordinary payoff, with room for rounding


class PayoffOperator(abc.ABC):
    """Payoffs are normalised, weighted by chance, and to the seat that is asked about."""

    # Whether the payoffs are written out, as `rows`. Linear programs need that.
    is_explicit = False
    # Player 1's payoffs, if each player makes one move. The dense simplex method needs them.
    matrix: Floats | None = None

    @property
    def rows(self) -> tuple[Rows, Rows] | None:
        """For each seat, its own payoffs, over which a kernel can loop: (own sequences, opponent's sequences)."""
        return None

    @property
    @abc.abstractmethod
    def size(self) -> int:
        """About how many additions one gradient takes."""

    @property
    def has_outliers(self) -> bool:
        """Whether some payoff lies outside [-1, 1]."""
        return False

    @abc.abstractmethod
    def gradient(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        """Write what each of the seat's sequences earns against the opponent's plan."""

    @abc.abstractmethod
    def stakes(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        """As `gradient`, with each payoff taken as its absolute value."""


class SparsePayoffs(PayoffOperator):
    is_explicit = True

    def __init__(self, first: Rows, second: Rows) -> None:
        self._rows = first, second

    @property
    def rows(self) -> tuple[Rows, Rows]:
        return self._rows

    @classmethod
    def of_scipy(cls, matrix: Any) -> "SparsePayoffs":
        """From player 1's matrix."""
        return cls(Rows.of_scipy(matrix), Rows.of_scipy(-matrix.T))

    @property
    def size(self) -> int:
        return self.rows[0].value.size

    @cached_property
    def has_outliers(self) -> bool:
        values = self.rows[0].value if self.matrix is None else self.matrix
        return bool(max(values.max(initial=0.0), -values.min(initial=0.0)) > ORDINARY)

    @cached_property
    def _absolute(self) -> list[Rows]:
        return [rows._replace(value=np.abs(rows.value)) for rows in self.rows]

    def gradient(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        multiply(self.rows[seat], opponent_plan, out)

    def stakes(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        multiply(self._absolute[seat], opponent_plan, out)


class MatrixPayoffs(SparsePayoffs):
    """Its rows are made only when asked for, as a small matrix is solved in less time than they take."""

    matrix: Floats

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix

    @cached_property
    def rows(self) -> tuple[Rows, Rows]:
        padded = np.zeros(
            (self.matrix.shape[0] + 1, self.matrix.shape[1] + 1)
        )  # the empty sequences earn nothing
        padded[1:, 1:] = self.matrix
        return Rows.dense(padded), Rows.dense(np.negative(padded.T, order="C"))

    @property
    def size(self) -> int:
        return int(self.matrix.shape[0] + 1) * int(self.matrix.shape[1] + 1)


class SwappedPayoffs(PayoffOperator):
    """Another operator, with the seats exchanged."""

    def __init__(self, original: PayoffOperator) -> None:
        self._original = original
        self.is_explicit = original.is_explicit

    @property
    def rows(self) -> tuple[Rows, Rows] | None:
        rows = self._original.rows
        return None if rows is None else (rows[1], rows[0])

    @property
    def size(self) -> int:
        return self._original.size

    @property
    def has_outliers(self) -> bool:
        return self._original.has_outliers

    def gradient(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        self._original.gradient(1 - seat, opponent_plan, out)

    def stakes(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        self._original.stakes(1 - seat, opponent_plan, out)
