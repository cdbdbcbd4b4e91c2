"""What an expansion rule is given, and what it returns."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.training.oracle import MetaSolver, Oracle
from counterplay_engine.training.settings import Settings

if TYPE_CHECKING:
    from counterplay_engine.training.neural.oracle import NeuralOracle


class Round(NamedTuple):
    oracle: Oracle[Any]
    meta_solver: MetaSolver
    settings: Settings
    rng: np.random.Generator

    @property
    def meta_strategy(self) -> Profile:
        """The meta-solver's mixtures for the current population."""
        return self.meta_solver(self.oracle.payoffs)

    @property
    def neural(self) -> "NeuralOracle":
        """The oracle, for an algorithm that is listed as NEURAL."""
        return cast("NeuralOracle", self.oracle)


Expansion = Callable[[Round], Sequence[Any]]  # the new members, in the order to add them
