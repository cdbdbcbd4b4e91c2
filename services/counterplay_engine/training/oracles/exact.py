"""The exact oracle: best responses and population exploitability from the sequence form."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from counterplay_engine.equilibria.response import best_response, tremble
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.sequence_form.forbidden import safe_sequences
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.rows import RowStack
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays
from counterplay_engine.training.oracles.base import Expansions, Oracle

_LARGE = 1_000_000  # additions in a pass over the game; past this, candidates are kept sparse


def _uniform(form: SequenceForm) -> Profile:
    first, second = (form.treeplexes[s].policy(safe_sequences(form, s).astype(float)) for s in SEATS)
    return first, second


def _first_actions(form: SequenceForm) -> Profile:
    policies = []
    for treeplex, uniform in zip(form.treeplexes, _uniform(form), strict=True):
        played, policy = np.flatnonzero(uniform), np.zeros_like(uniform)
        policy[played[np.searchsorted(played, treeplex.start[:-1] - 1)]] = 1.0
        policies.append(policy)
    return policies[0], policies[1]


# Both leave out the moves that a huge penalty forbids, whose payoffs would swamp every response to them.
FIRST_MEMBERS: dict[str, Callable[[SequenceForm], Profile]] = {"uniform": _uniform, "first": _first_actions}


class _Candidates(Sequence[Profile]):
    """Pure plans, kept sparse: in a native game, a round's would otherwise take gigabytes."""

    def __init__(self, form: SequenceForm, members: Iterable[Profile]) -> None:
        self.plans = [RowStack(treeplex.sequences) for treeplex in form.treeplexes]
        for member in members:
            for stack, plan in zip(self.plans, member, strict=True):
                stack.push(plan)

    def __len__(self) -> int:
        return len(self.plans[0])

    def __getitem__(self, index: Any) -> Any:
        return self.plans[0][index], self.plans[1][index]


class _ExactExpansions(Expansions[Profile]):
    def __init__(self, population: Population, candidates: Sequence[Profile]) -> None:
        self._population, self._candidates = population, candidates
        self._best = [population.best_addition(seat, (plans[seat] for plans in candidates)) for seat in SEATS]

    def estimates(self, seat: int) -> None:
        return None

    def exactly_best(self, seat: int) -> int:
        return self._best[seat][0]

    def _response(self, seat: int, choice: int) -> Floats:
        """To the seat's least exploitable mixture, once this candidate has joined."""
        best, optimum = self._best[seat]
        if choice != best:
            _, optimum = self._population.best_addition(seat, [self._candidates[choice][seat]])
        return self._population.hulls[seat].counter(optimum)

    def choose(self, first: int, second: int) -> tuple[Profile, Profile]:
        member = self._candidates[first][0], self._candidates[second][1]
        return member, (self._response(1, second), self._response(0, first))


class ExactOracle(Oracle[Profile]):
    """A member is a pair of plans, and a step is one best response."""

    def __init__(self, form: SequenceForm, first: Sequence[Profile]) -> None:
        """`first` are the policies to start from."""
        self._population, self._form, self._first = Population(form), form, first
        self._trembles = [tremble(form, seat) for seat in SEATS]

    @property
    def payoffs(self) -> Floats:
        return self._population.payoffs

    @property
    def plans(self) -> Population:
        return self._population

    def first_members(self) -> list[Profile]:
        return [self._form.plans(policies) for policies in self._first]

    def _response(self, seat: int, mixtures: Profile) -> Floats:
        gradient = self._population.hulls[1 - seat].gradients.mix(mixtures[1 - seat])
        gradient += self._trembles[seat]
        return best_response(self._form.treeplexes[seat], gradient)

    def respond(self, mixtures: Profile, rng: np.random.Generator) -> Profile:
        self.steps += 1
        return self._response(0, mixtures), self._response(1, mixtures)

    def respond_to_each(self, pool: Sequence[Profile], rng: np.random.Generator) -> Sequence[Profile]:
        responses = (self.respond(mixtures, rng) for mixtures in pool)
        return _Candidates(self._form, responses) if self._form.size > _LARGE else list(responses)

    def least_exploitable(self) -> Profile:
        return self._population.measure().mixtures

    def respond_to_least_exploitable(self, rng: np.random.Generator) -> Profile:
        # Many pure responses tie here, and an old one could be returned for ever. The LP's dual mixes them
        # so as to hold down the whole population, and is new unless PE is already 0.
        self.steps += 1
        first, second = self._population.hulls
        return second.counter(second.optimum), first.counter(first.optimum)

    def evaluate(self, candidates: Sequence[Profile], rng: np.random.Generator) -> Expansions[Profile]:
        self.steps += 1
        return _ExactExpansions(self._population, candidates)

    def add(self, member: Profile, rng: np.random.Generator) -> None:
        self._population.add(member)

    def measure(self, rng: np.random.Generator, final: bool) -> Measurement:
        return self._population.measure()

    def measure_afresh(self) -> list[Measurement]:
        """Forget all that followed from the payoffs. Returns the measurement as each member joins again."""
        (first, second), measurements = self._population.plans, []
        self._population = Population(self._form)
        for member in range(len(first)):
            self._population.add((first[member], second[member]))
            measurements.append(self._population.measure())
        return measurements

    def save(self) -> Arrays:
        return self._population.save()

    def restore(self, arrays: Arrays) -> None:
        self._population.restore(arrays)
