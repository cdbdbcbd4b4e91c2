"""The payoffs of a sequence form, as an operator: a plan goes in, and a gradient comes out."""

import abc
from functools import cached_property
from typing import Any

import numpy as np

from counterplay_engine.games.sequence_form.rows import Rows, multiply
from counterplay_engine.kernel import Floats

_ORDINARY = 1 + 1e-9  # the largest ordinary payoff, with room for rounding


class PayoffOperator(abc.ABC):
    """Payoffs are normalised, weighted by chance, and to the seat that is asked about."""

    # Each seat's explicit matrix, if there is one. Linear programs need it, and kernels can loop over it.
    rows: tuple[Rows, Rows] | None = None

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
    """For each seat, a matrix of shape (own sequences, opponent's sequences)."""

    rows: tuple[Rows, Rows]

    def __init__(self, first: Rows, second: Rows) -> None:
        self.rows = first, second

    @classmethod
    def of_scipy(cls, matrix: Any) -> "SparsePayoffs":
        """From player 1's matrix."""
        return cls(Rows.of_scipy(matrix), Rows.of_scipy(-matrix.T))

    @property
    def size(self) -> int:
        return self.rows[0].value.size

    @cached_property
    def has_outliers(self) -> bool:
        values = self.rows[0].value
        return bool(max(values.max(initial=0.0), -values.min(initial=0.0)) > _ORDINARY)

    @cached_property
    def _absolute(self) -> list[Rows]:
        return [rows._replace(value=np.abs(rows.value)) for rows in self.rows]

    def gradient(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        multiply(self.rows[seat], opponent_plan, out)

    def stakes(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        multiply(self._absolute[seat], opponent_plan, out)


class SwappedPayoffs(PayoffOperator):
    """Another operator, with the seats exchanged."""

    def __init__(self, original: PayoffOperator) -> None:
        self._original = original
        self.rows = None if original.rows is None else (original.rows[1], original.rows[0])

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
