"""What an algorithm is: a rule for the members that each round of the PSRO loop adds."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.learning.config import SelfPlayConfig
from counterplay_engine.training.meta_solvers import MetaSolver
from counterplay_engine.training.oracles.base import Oracle

Given = TypeVar("Given", bound=Oracle[Any], covariant=True)
Needed = TypeVar("Needed", bound=Oracle[Any], contravariant=True)


@dataclass(frozen=True)
class Round(Generic[Given]):
    oracle: Given
    meta_solver: MetaSolver
    candidates: int
    rng: np.random.Generator

    @property
    def meta_strategy(self) -> Profile:
        """The meta-solver's mixtures for the current population."""
        return self.meta_solver(self.oracle.payoffs)


class Algorithm(abc.ABC, Generic[Needed]):
    """Its type parameter is the kind of oracle that it needs. An ablation is the same class with other fields."""

    self_play = SelfPlayConfig()  # for `LearningOracle.play_self`
    diversity = 0.0  # the weight of its responses' diversity bonus, unless the user gives one
    keeps_population = True
    plays_self = False  # whether most of its steps are self-play

    @property
    @abc.abstractmethod
    def options(self) -> set[str]:
        """Which of meta_solver, candidates and diversity make a difference to it."""

    @abc.abstractmethod
    def expand(self, this: Round[Needed]) -> Sequence[Any]:
        """The new members, in the order to add them."""
