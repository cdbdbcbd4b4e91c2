"""What a game is: a name, units, and the views that it offers. Code asks for the view that it needs."""

import abc
import enum
from collections.abc import Sequence
from typing import Protocol

from counterplay_engine.errors import InputError
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays


class View(enum.Enum):
    MATRIX = "payoff matrix"
    SEQUENCE_FORM = "sequence form"
    SIMULATOR = "simulator"
    BRANCHING = "simulator that can branch"


class Matrix(Protocol):
    """The matrix view."""

    @property
    def payoffs(self) -> Floats:
        """(m, n), to player 1, in the game's own units."""

    @property
    def normalised(self) -> Floats: ...

    @property
    def labels(self) -> tuple[Sequence[str], Sequence[str]]:
        """Each player's actions, or nothing where they have no names."""


class Game(abc.ABC):
    """A subclass lists its `views`, and overrides the members that give them."""

    name: str
    kind: str  # what users are told: "matrix", "tree" or "large"
    views: frozenset[View]
    openspiel: bool  # whether OpenSpiel loads this game by its name

    @property
    @abc.abstractmethod
    def units(self) -> Units: ...

    @abc.abstractmethod
    def to_arrays(self) -> Arrays:
        """The game in the form that `archive.from_arrays` reads."""

    def has(self, view: View) -> bool:
        return view in self.views

    def lacking(self, view: View) -> InputError:
        """The error for a caller who needs a view that this game does not have."""
        return InputError(f"{self.name} has no {view.value}")

    def require(self, view: View) -> None:
        if not self.has(view):
            raise self.lacking(view)

    @property
    def matrix(self) -> Matrix:
        raise self.lacking(View.MATRIX)

    @property
    def form(self) -> SequenceForm:
        raise self.lacking(View.SEQUENCE_FORM)

    @property
    def policy_lengths(self) -> tuple[int, int]:
        """Each player's actions, summed over the information sets of the sequence form."""
        first, second = self.form.treeplexes
        return first.sequences - 1, second.sequences - 1

    def infosets(self) -> list[list[Infoset]]:
        """Each seat's information sets, in the order of its treeplex."""
        raise self.lacking(View.SEQUENCE_FORM)
