"""Counterfactual regret minimisation: CFR+, DCFR and predictive CFR+. On a matrix, CFR+ is RM+."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.rows import Rows, multiply
from counterplay_engine.games.sequence_form.treeplex import Treeplex, realise
from counterplay_engine.kernel import Floats, kernel

# The rows of a player's state, each indexed by sequence. `_LOCAL` is the current policy.
_REGRET, _LOCAL, _PLAN, _AVERAGE, _VALUE, _FORECAST = range(6)


class Rule(NamedTuple):
    discounted: bool  # DCFR(1.5, 0): otherwise negative regrets are dropped
    predictive: bool
    power: float  # iteration t has the weight t ** power in the average


CFR_PLUS = Rule(discounted=False, predictive=False, power=1.0)
DCFR = Rule(discounted=True, predictive=False, power=2.0)
PREDICTIVE_CFR_PLUS = Rule(discounted=False, predictive=True, power=2.0)


@kernel
def _update(treeplex: Treeplex, own: Floats, rule: Rule, t: int) -> None:
    """One player's iteration t, with the gradient in the state's value row."""
    start, parent = treeplex
    regret, local, value, forecast = own[_REGRET], own[_LOCAL], own[_VALUE], own[_FORECAST]
    predictive = rule.predictive
    if predictive:
        for s in range(value.size):
            forecast[s] = value[s]
    keep_gain, keep_loss = (t**1.5 / (t**1.5 + 1.0), 0.5) if rule.discounted else (1.0, 0.0)
    for i in range(parent.size - 1, -1, -1):
        first, last = start[i], start[i + 1]
        if last - first == 1 and not predictive:  # a forced move, as many are at the end of a board game
            value[parent[i]] += value[first]
            continue
        mean, mean_forecast, total = 0.0, 0.0, 0.0
        for s in range(first, last):
            mean += local[s] * value[s]
            if predictive:
                mean_forecast += local[s] * forecast[s]
        value[parent[i]] += mean
        for s in range(first, last):
            updated = regret[s] + (value[s] - mean)
            # The small floor stops a discounted regret from decaying into slow subnormal numbers.
            regret[s] = keep_gain * max(updated, 0.0) + keep_loss * min(updated, -1e-200)
            local[s] = max(regret[s] + (forecast[s] - mean_forecast if predictive else 0.0), 0.0)
            total += local[s]
        for s in range(first, last):
            local[s] = local[s] / total if total > 0.0 else 1.0 / (last - first)
        if predictive:
            mean_forecast = 0.0
            for s in range(first, last):
                mean_forecast += local[s] * forecast[s]
            forecast[parent[i]] += mean_forecast
    # `realise`, joined with the average: in a large game each pass over memory counts.
    plan, average, weight = own[_PLAN], own[_AVERAGE], t**rule.power
    average[0] += weight
    for i in range(parent.size):
        reach = plan[parent[i]]
        for s in range(start[i], start[i + 1]):
            plan[s] = reach * local[s]
            average[s] += weight * plan[s]


@kernel
def _alternate(
    treeplexes: tuple[Treeplex, Treeplex],
    payoffs: tuple[Rows, Rows],
    states: Profile,
    rule: Rule,
    done: int,
    count: int,
) -> None:
    for t in range(done + 1, done + count + 1):
        for seat in range(2):
            multiply(payoffs[seat], states[1 - seat][_PLAN], states[seat][_VALUE])
            _update(treeplexes[seat], states[seat], rule, t)


class RegretMinimiser:
    def __init__(self, form: SequenceForm, rule: Rule) -> None:
        self._form, self._rule = form, rule
        self._states = self._uniform(form.treeplexes[0]), self._uniform(form.treeplexes[1])
        self._done = 0

    @staticmethod
    def _uniform(treeplex: Treeplex) -> Floats:
        state = np.zeros((6, treeplex.sequences))
        state[_LOCAL, 1:] = treeplex.uniform()
        realise(treeplex, state[_LOCAL], state[_PLAN])
        return state

    def advance(self, iterations: int) -> None:
        form, states = self._form, self._states
        if form.payoffs.rows:  # the whole loop is compiled, which a small game needs
            _alternate(form.treeplexes, form.payoffs.rows, states, self._rule, self._done, iterations)
        else:
            for t in range(self._done + 1, self._done + iterations + 1):
                for seat in SEATS:
                    form.payoffs.gradient(seat, states[1 - seat][_PLAN], states[seat][_VALUE])
                    _update(form.treeplexes[seat], states[seat], self._rule, t)
        self._done += iterations

    def plan(self, seat: int) -> Floats:
        average = self._states[seat][_AVERAGE]
        return np.asarray(average / average[0])

    def candidates(self) -> Iterator[Profile]:
        """The average policies, which always converge, and the current ones, which sometimes do so sooner."""
        first, second = self._states
        return (self._form.policies((first[row], second[row])) for row in (_AVERAGE, _PLAN))
