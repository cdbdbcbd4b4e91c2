"""What the PSRO loop and its algorithms can ask of an oracle."""

import abc
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays

Member = TypeVar("Member")  # a policy for each seat, in the oracle's own representation


class Estimates(NamedTuple):
    """What RM-BR found for one seat. Each array has an entry for each candidate's expanded population."""

    exploitabilities: Floats  # what the responder earned against its least exploitable mixture
    candidate_weights: Floats  # the candidate's weight in that mixture
    against_incumbent: Floats  # what the responder earns against the mixture from before the expansion


class Expansions(abc.ABC, Generic[Member]):
    """The population with each of some candidates added, one at a time."""

    @abc.abstractmethod
    def estimates(self, seat: int) -> Estimates | None:
        """None if the oracle has no need to estimate."""

    @abc.abstractmethod
    def exactly_best(self, seat: int) -> int:
        """The candidate that leaves the seat least exploitable, the earliest on a tie."""

    @abc.abstractmethod
    def choose(self, first: int, second: int) -> tuple[Member, Member]:
        """A member made of each seat's chosen candidate, and a response to the mixtures that it leads to."""


class Oracle(abc.ABC, Generic[Member]):
    steps = 0
    only_grows = True  # whether no member has ever been dropped, so that PE can never have risen

    @property
    @abc.abstractmethod
    def payoffs(self) -> Floats:
        """(members, members), normalised: the row in the first seat against the column."""

    @property
    @abc.abstractmethod
    def plans(self) -> Population | None:
        """The members in the sequence form, if the oracle has them."""

    @property
    def done(self) -> float:
        """The share of its budget of steps that is spent."""
        return 0.0

    @abc.abstractmethod
    def first_members(self) -> Sequence[Member]: ...

    @abc.abstractmethod
    def respond(self, mixtures: Profile, rng: np.random.Generator) -> Member:
        """Each seat's best response to the other's mixture."""

    def respond_to_each(self, pool: Sequence[Profile], rng: np.random.Generator) -> Sequence[Member]:
        """An oracle that must share a budget among these responses favours the first."""
        return [self.respond(mixtures, rng) for mixtures in pool]

    @abc.abstractmethod
    def least_exploitable(self) -> Profile:
        """The least exploitable mixtures, as far as the oracle knows them."""

    @abc.abstractmethod
    def respond_to_least_exploitable(self, rng: np.random.Generator) -> Member:
        """Finds those mixtures, and a best response to them that adds something new."""

    @abc.abstractmethod
    def evaluate(self, candidates: Sequence[Member], rng: np.random.Generator) -> Expansions[Member]: ...

    @abc.abstractmethod
    def add(self, member: Member, rng: np.random.Generator) -> None: ...

    @abc.abstractmethod
    def measure(self, rng: np.random.Generator, final: bool) -> Measurement:
        """Where PE must be estimated, the final estimate is the more careful one."""

    def judge_further(self, earlier: Measurement, rng: np.random.Generator) -> Measurement | None:
        """A new final estimate, if the judge has been given more steps than made the earlier one."""
        return None

    @abc.abstractmethod
    def save(self) -> Arrays: ...

    @abc.abstractmethod
    def restore(self, arrays: Arrays) -> None: ...


class LearningOracle(Oracle[Member]):
    """An oracle whose members are learned, from a budget of steps that comes in phases."""

    @abc.abstractmethod
    def take_phase(self) -> int:
        """Spend a phase of the budget, and return its steps for the caller to share out."""

    @abc.abstractmethod
    def respond_within(self, steps: int, mixtures: Profile, rng: np.random.Generator) -> Member:
        """As `respond`, on steps that the caller has taken."""

    @abc.abstractmethod
    def respond_jointly(self, pool: Sequence[Profile], rng: np.random.Generator) -> Sequence[Member]:
        """Responses that share one network, and will all be members."""

    @abc.abstractmethod
    def play_self(self, steps: int, rng: np.random.Generator) -> Member:
        """Train the self-play learner, which lives across rounds, and return its policy."""

    @abc.abstractmethod
    def keep(self, count: int, rng: np.random.Generator) -> None:
        """Drop all but the first members."""
