"""Measuring a neural population in games that are exact without a compiled tree. Payoff tables are still sampled."""

import math
from collections.abc import Sequence

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation import goofspiel
from counterplay_engine.evaluation.column_generation import GAP, SeatMixture
from counterplay_engine.evaluation.evaluators import ExactEvaluator, PopulationEvaluator, SampledEvaluator
from counterplay_engine.evaluation.judges import STANDARD, Judge
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.game import Game
from counterplay_engine.games.native.game import NativeGame
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.kernel import Floats
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.base import Policy

# A step of training takes longer than this many rows of tabulating, so measuring is under half of a run.
_ROWS_PER_STEP = 5
_SHARE_FOR_ROUNDS = 1 / 3  # of those rows; the rest wait for the end, when the best members have joined
_FEWEST_IN_RESULT = 2  # members; where fewer can be tabulated, a judge's mixture is the better answer
_MOST_HELD = 250_000_000  # numbers in the tabulated members' gradients, which then take 3 GB
_LEAST_WEIGHT = 0.01  # in Goofspiel, each member of a mixture takes four passes, so lighter ones are dropped


class TabulatingEvaluator(SampledEvaluator):
    """Spends a counted share of the run on exact values, and turns to the judge while that buys too little."""

    def __init__(
        self, game: NativeGame, simulator: Simulator, table_episodes: int, unlimited: bool, clock: Clock
    ) -> None:
        super().__init__(simulator, STANDARD, table_episodes, clock)
        self._seats = [SeatMixture(game, seat, simulator.device, clock) for seat in SEATS]
        self._rows = [game.infoset_count(seat) for seat in SEATS]  # the most that tabulating a member takes
        self._most_tabulated = math.inf if unlimited else _MOST_HELD // sum(game.policy_lengths)
        self._unlimited, self._steps = unlimited, 0

    def clear(self) -> None:
        super().clear()
        for seat in self._seats:
            seat.clear()

    def _can_afford(self, rows: int, final: bool) -> bool:
        allowance = _ROWS_PER_STEP * self._steps * (1 if final else _SHARE_FOR_ROUNDS)
        return self._unlimited or sum(seat.work for seat in self._seats) + rows <= allowance

    def _worst_cases(self, seat: int) -> Floats:
        """What each member is sure of against the others: a guide to which are hard to exploit."""
        return np.asarray((-self.payoffs.T if seat else self.payoffs).min(axis=1))

    def _next_member(self, seat: int, wins: Floats) -> int | None:
        """The sturdiest of those that could raise the seat's guarantee, given their `against_counter`."""
        helps = wins > self._seats[seat].guarantee + 2 * GAP
        helps[self._seats[seat].tabulated] = False
        if not helps.any() or len(self._seats[seat].tabulated) >= self._most_tabulated:
            return None
        return int(np.where(helps, wins + self._worst_cases(seat), -np.inf).argmax())

    def _improve(self, members: Sequence[Policy], final: bool) -> list[Floats]:
        """Tabulate for the seat that has more to gain, while that is affordable. Returns the members' last wins."""
        for seat, own in enumerate(self._seats):
            if not own.tabulated:
                first = int(self._worst_cases(seat).argmax())
                own.add(first, members[first])
        wins = [own.against_counter(members) for own in self._seats]
        while True:
            options = [
                (wins[seat].max() - self._seats[seat].guarantee, seat, member)
                for seat in SEATS
                if (member := self._next_member(seat, wins[seat])) is not None
                and self._can_afford(self._rows[seat], final)
            ]
            if not options:
                return wins
            _, seat, member = max(options)
            self._seats[seat].add(member, members[member])
            wins[seat] = self._seats[seat].against_counter(members)

    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        self._steps = steps if final else self._steps + steps
        wanted = min(_FEWEST_IN_RESULT, len(population)) if final else 1
        if not self._seats[0].tabulated and not self._can_afford(wanted * sum(self._rows), final):
            return super().measure(population, steps, final, rng)
        wins, (first, second) = self._improve(population.members, final), self._seats
        value = max(-first.guarantee - second.guarantee, 0.0) / 2
        least = max(-float(wins[0].max() + wins[1].max()), 0.0) / 2
        mixtures = first.mixture(len(population)), second.mixture(len(population))
        error = max(first.error, second.error)
        if value - least <= 2 * GAP:
            return Measurement(value, mixtures, error_bound=error + abs(value - least))
        return Measurement(value, mixtures, error_bound=error, lower_bound=least)

    def judge_further(
        self, population: FrozenPopulation, earlier: Measurement, rng: np.random.Generator
    ) -> Measurement | None:
        if self._unlimited and (earlier.judge or earlier.bound):
            return self.measure(population, self._steps, True, rng)
        return super().judge_further(population, earlier, rng) if earlier.judge else None

    def save(self) -> Arrays:
        arrays = super().save() | {"steps": np.array([self._steps])}
        for seat in SEATS:
            arrays |= nest(f"seat{seat}", self._seats[seat].save())
        return arrays

    def restore(self, arrays: Arrays, population: FrozenPopulation) -> None:
        super().restore(arrays, population)
        if "steps" in arrays:  # a run that has only been judged so far has none
            self._steps = int(arrays["steps"][0])
            for seat in SEATS:
                self._seats[seat].restore(unnest(f"seat{seat}", arrays), population.members)


class GoofspielEvaluator(SampledEvaluator):
    """At the end, the exact value of a lone member or, if `always`, bounds for the mixture that the judge found."""

    def __init__(
        self, game: Game, simulator: Simulator, table_episodes: int, always: bool, clock: Clock
    ) -> None:
        super().__init__(simulator, STANDARD, table_episodes, clock)
        self._game, self._always = game, always

    def _bounded(self, population: FrozenPopulation, weights: Sequence[Floats]) -> Measurement:
        kept = [np.where(own >= min(_LEAST_WEIGHT, own.max()), own, 0.0) for own in weights]
        first, second = (own / own.sum() for own in kept)
        found = goofspiel.exploitability(self._game, population.members, (first, second), self._clock)
        if (
            len(population) > 1 and not found.bound
        ):  # exact for the one member drawn, which may not be the best
            return found._replace(lower_bound=0.0)
        return found

    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        if final and len(population) == 1:
            return self._bounded(population, [np.ones(1), np.ones(1)])
        judged = super().measure(population, steps, final, rng)
        return self._bounded(population, judged.mixtures) if final and self._always else judged

    def judge_further(
        self, population: FrozenPopulation, earlier: Measurement, rng: np.random.Generator
    ) -> Measurement | None:
        if not earlier.judge:
            return None
        if self._always:
            return self._bounded(population, earlier.mixtures)
        return super().judge_further(population, earlier, rng)


def evaluator_for(
    game: Game, simulator: Simulator, judge: Judge, table_episodes: int, clock: Clock, exact: bool = False
) -> PopulationEvaluator:
    """Exact where that costs little beside training, or with `exact`. Any judge but the standard one is obeyed."""
    if game.has_infoset_table:
        return ExactEvaluator(game, simulator, clock)
    if judge == STANDARD and isinstance(game, NativeGame):
        return TabulatingEvaluator(game, simulator, table_episodes, exact, clock)
    if exact or (judge == STANDARD and goofspiel.is_quick(game)):
        return GoofspielEvaluator(game, simulator, table_episodes, exact, clock)
    return SampledEvaluator(simulator, judge, table_episodes, clock)
