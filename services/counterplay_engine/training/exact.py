"""The exact oracle: best responses and population exploitability from the game's tree."""

from collections.abc import Callable, Sequence

import numpy as np

from counterplay_engine.equilibria.response import best_response
from counterplay_engine.games.archive import Arrays
from counterplay_engine.games.form import SEATS, Profile, SequenceForm
from counterplay_engine.kernel import Floats
from counterplay_engine.training.cutting_planes import GAP
from counterplay_engine.training.oracle import Measurement
from counterplay_engine.training.population import Population

# A trace of uniform play in the opponent makes a response sensible where the opponent never goes.
_TREMBLE = 1e-10
_TIE = 10 * GAP


def _first_actions(form: SequenceForm) -> Profile:
    first, second = (np.isin(np.arange(1, t.sequences), t.start).astype(float) for t in form.treeplexes)
    return first, second


FIRST_MEMBERS: dict[str, Callable[[SequenceForm], Profile]] = {
    "uniform": SequenceForm.uniform,
    "first": _first_actions,
}


class ExactOracle:
    """A member is a pair of plans, and a step is one best response."""

    def __init__(self, form: SequenceForm, first: Profile) -> None:
        self.population = Population(form)
        self.payoffs = self.population.payoffs
        self.steps = 0
        self._form, self._first = form, first
        uniform = form.plans(form.uniform())
        self._trembles = [_TREMBLE * form.gradient(seat, uniform[1 - seat]) for seat in SEATS]

    def start(self, rng: np.random.Generator) -> Profile:
        return self._form.plans(self._first)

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
        hull = self.population.hulls[seat]
        winner, best = plans[0], hull.optimum_with(self._form.gradient(1 - seat, plans[0]), -np.inf)
        for plan in plans[1:]:
            optimum = hull.optimum_with(self._form.gradient(1 - seat, plan), best.guarantee + _TIE)
            if optimum.guarantee > best.guarantee + _TIE:
                winner, best = plan, optimum
        return winner, hull.counter(best)

    def select(self, candidates: Sequence[Profile], rng: np.random.Generator) -> tuple[Profile, Profile]:
        # PE is a sum over the seats, so each seat takes its own best candidate.
        self.steps += 1
        first, second = (self._select(seat, [candidate[seat] for candidate in candidates]) for seat in SEATS)
        return (first[0], second[0]), (second[1], first[1])

    def add(self, member: Profile, rng: np.random.Generator) -> None:
        self.population.add(member)
        self.payoffs = self.population.payoffs

    def measure(self, rng: np.random.Generator) -> Measurement:
        return self.population.measure()

    def save(self) -> Arrays:
        return self.population.save()

    def restore(self, arrays: Arrays) -> None:
        self.population.restore(arrays)
        self.payoffs = self.population.payoffs
