"""What the PSRO loop needs of whatever finds responses and keeps the population."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np

from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays

Member = TypeVar("Member")  # a policy for each seat, in the oracle's own representation

# From the payoff table, (members, members) to the first seat, to each seat's mixture of the members.
MetaSolver = Callable[[Floats], Profile]


class Oracle(Protocol[Member]):
    steps: int

    @property
    def payoffs(self) -> Floats:
        """(members, members), normalised: the row in the first seat against the column."""

    @property
    def done(self) -> float:
        """The share of its budget of steps that is spent."""

    def start(self, rng: np.random.Generator) -> Sequence[Member]:
        """The first members."""

    def respond(self, mixtures: Sequence[Profile], rng: np.random.Generator) -> Sequence[Member]:
        """A best response to each pair of mixtures."""

    def least_exploitable(self) -> Profile:
        """The least exploitable mixtures, as far as the oracle knows them."""

    def counter(self, rng: np.random.Generator) -> Member:
        """A best response to the least exploitable mixtures, which adds something new."""

    def select(self, candidates: Sequence[Member], rng: np.random.Generator) -> tuple[Member, Member]:
        """The candidate that would leave the lowest PE, the earliest on a tie, and the counter after it."""

    def add(self, member: Member, rng: np.random.Generator) -> None: ...

    def measure(self, rng: np.random.Generator, final: bool) -> Measurement:
        """Where PE must be estimated, the final estimate is the more careful one."""

    def save(self) -> Arrays: ...

    def restore(self, arrays: Arrays) -> None: ...
