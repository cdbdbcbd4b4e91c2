"""The exact oracle: best responses and population exploitability from the game's tree."""

from collections.abc import Callable, Sequence

import numpy as np

from counterplay_engine.equilibria.response import best_response, tremble
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays


def _first_actions(form: SequenceForm) -> Profile:
    first, second = (np.isin(np.arange(1, t.sequences), t.start).astype(float) for t in form.treeplexes)
    return first, second


FIRST_MEMBERS: dict[str, Callable[[SequenceForm], Profile]] = {
    "uniform": SequenceForm.uniform,
    "first": _first_actions,
}


class ExactOracle:
    """A member is a pair of plans, and a step is one best response."""

    def __init__(self, form: SequenceForm, first: Sequence[Profile]) -> None:
        self.population = Population(form)
        self.steps, self.done = 0, 0.0
        self._form, self._first = form, first
        self._trembles = [tremble(form, seat) for seat in SEATS]

    @property
    def payoffs(self) -> Floats:
        return self.population.payoffs

    def start(self, rng: np.random.Generator) -> list[Profile]:
        return [self._form.plans(policies) for policies in self._first]

    def _response(self, seat: int, mixtures: Profile) -> Floats:
        gradient = self.population.hulls[1 - seat].gradients.mix(mixtures[1 - seat])
        return best_response(self._form.treeplexes[seat], gradient + self._trembles[seat])

    def respond(self, mixtures: Sequence[Profile], rng: np.random.Generator) -> list[Profile]:
        self.steps += len(mixtures)
        return [(self._response(0, pair), self._response(1, pair)) for pair in mixtures]

    def least_exploitable(self) -> Profile:
        return self.population.measure().mixtures

    def counter(self, rng: np.random.Generator) -> Profile:
        # Many pure responses tie here, and an old one could be returned for ever. The LP's dual mixes them
        # so as to hold down the whole population, and is new unless PE is already 0.
        self.steps += 1
        first, second = self.population.hulls
        return second.counter(second.optimum), first.counter(first.optimum)

    def _select(self, seat: int, plans: Sequence[Floats]) -> tuple[Floats, Floats]:
        winner, optimum = self.population.best_addition(seat, plans)
        return plans[winner], self.population.hulls[seat].counter(optimum)

    def select(self, candidates: Sequence[Profile], rng: np.random.Generator) -> tuple[Profile, Profile]:
        # PE is a sum over the seats, so each seat takes its own best candidate.
        self.steps += 1
        first, second = (self._select(seat, [candidate[seat] for candidate in candidates]) for seat in SEATS)
        return (first[0], second[0]), (second[1], first[1])

    def add(self, member: Profile, rng: np.random.Generator) -> None:
        self.population.add(member)

    def measure(self, rng: np.random.Generator, final: bool) -> Measurement:
        return self.population.measure()

    def save(self) -> Arrays:
        return self.population.save()

    def restore(self, arrays: Arrays) -> None:
        self.population.restore(arrays)
