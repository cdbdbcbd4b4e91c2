"""What a game is: a name, units, and the views that it offers. Code asks for the view that it needs."""

import abc
import enum
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.tabulation import Probabilities, Tabulation
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator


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
    kind: str  # what users are told: "matrix", "tree", "native" or "large"
    views: frozenset[View]
    openspiel: bool  # whether OpenSpiel loads this game by its name
    # Whether its information sets fit one table, which a simulator can point into and a network fills quickly.
    has_infoset_table = False

    @property
    @abc.abstractmethod
    def units(self) -> Units: ...

    @abc.abstractmethod
    def to_arrays(self) -> Arrays:
        """The game in the form that `archive.from_arrays` reads."""

    def prepare(self, clock: Clock) -> None:  # noqa: B027 (most games have nothing to build)
        """Build now what would otherwise be built on first use, and tell the clock's listener how that goes."""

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

    def action_labels(self, seat: int) -> Sequence[str]:
        """The name of the action at each entry of the seat's policy vector."""
        return [label for infoset in self.infosets()[seat] for label in infoset.labels]

    def tabulate(
        self, probabilities: Probabilities, device: "torch.device", clock: Clock | None = None
    ) -> Tabulation:
        """A batched policy's vectors. A game with a sequence form and a simulator overrides this."""
        raise self.lacking(View.SIMULATOR if self.has(View.SEQUENCE_FORM) else View.SEQUENCE_FORM)

    def look_up(self, seat: int, policy: Floats, features: NDArray[np.float32]) -> Floats:
        """What a policy vector plays at these observations, (n, actions), in a game with no table of them."""
        raise self.lacking(View.SIMULATOR if self.has(View.SEQUENCE_FORM) else View.SEQUENCE_FORM)

    def rules(self) -> Any:
        """The OpenSpiel game, or None if this is not one."""
        if not self.openspiel:
            return None
        from counterplay_engine.games import openspiel_rules

        return openspiel_rules.load(self.name)

    def new_simulator(self, device: "torch.device") -> "Simulator":
        """The game's fastest simulator. A game with that view overrides this, and imports torch only here."""
        raise self.lacking(View.SIMULATOR)

    def new_keyed_simulator(self, device: "torch.device") -> "Simulator":
        """A simulator that points into the table of information sets, in a game that has one."""
        raise InputError(f"{self.name} has no table of information sets; bring the policy as a network")

    def simulator(self, device: "torch.device", reads: Reads = Reads.FEATURES) -> "Simulator":
        """The fastest simulator that shows what a policy reads. All of a game's give the same features."""
        fastest = _fastest_simulator(self, device)
        if reads in fastest.gives:
            return fastest
        if reads is Reads.KEYS:
            return self.new_keyed_simulator(device)
        if not self.openspiel:
            raise InputError(f"{self.name} is not an OpenSpiel game, so it has no states to show a policy")
        from counterplay_engine.games.simulators.states import StateSimulator

        return StateSimulator(self.rules(), fastest.encoding, self.units, device)


# Reading a large tree's tensors takes a while, and runs on one game tend to come together.
@functools.lru_cache(maxsize=1)
def _fastest_simulator(game: Game, device: "torch.device") -> "Simulator":
    return game.new_simulator(device)
