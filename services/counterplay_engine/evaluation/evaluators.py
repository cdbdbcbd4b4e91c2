"""The payoff table and exploitability of a population that grows, as a training run's does."""

import abc
import math
from collections.abc import Sequence

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import LimitError
from counterplay_engine.evaluation import estimates
from counterplay_engine.evaluation.judges import Judge
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.population import Population, bordered
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.kernel import Floats
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.rollouts import generator_from
from counterplay_engine.learning.seats import for_both_seats
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.base import Policy

_TRAINING_PER_JUDGING = 16  # the running judge takes one step for this many of training


class PopulationEvaluator(abc.ABC):
    payoffs: Floats  # (members, members), normalised: the row in the first seat against the column
    plans: Population | None = None  # the members in the sequence form, where evaluation is exact
    episodes = 0  # played for the payoff table
    stderr = 0.0  # the most that one of its entries can have

    def best_addition(self, seat: int, candidates: Sequence[Policy]) -> int:
        """The candidate that would leave the seat least exploitable, the earliest on a tie."""
        raise LimitError("choosing by exact PE needs a game whose tree is compiled")

    @abc.abstractmethod
    def clear(self) -> None: ...

    @abc.abstractmethod
    def add_newest(self, population: FrozenPopulation, rng: np.random.Generator) -> None:
        """Take in the population's last member. The others are known already."""

    @abc.abstractmethod
    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        """`steps` were trained since the last measurement. A final estimate is the more careful one."""

    @abc.abstractmethod
    def save(self) -> Arrays: ...

    @abc.abstractmethod
    def restore(self, arrays: Arrays, population: FrozenPopulation) -> None: ...


class ExactEvaluator(PopulationEvaluator):
    plans: Population

    def __init__(self, game: Game, simulator: Simulator, clock: Clock) -> None:
        self._game, self._device, self._clock = game, simulator.device, clock
        self.clear()

    def _plans_of(self, policy: Policy) -> Profile:
        return self._game.form.plans(policy.tabulate(self._game, self._device, self._clock).policies)

    def best_addition(self, seat: int, candidates: Sequence[Policy]) -> int:
        return self.plans.best_addition(seat, [self._plans_of(policy)[seat] for policy in candidates])[0]

    def clear(self) -> None:
        self.plans = Population(self._game.form)
        self.payoffs = self.plans.payoffs

    def add_newest(self, population: FrozenPopulation, rng: np.random.Generator) -> None:
        self.plans.add(self._plans_of(population.members[-1]))
        self.payoffs = self.plans.payoffs

    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        return self.plans.measure()

    def save(self) -> Arrays:
        return self.plans.save(plans=False)  # they outweigh the networks that they follow from

    def restore(self, arrays: Arrays, population: FrozenPopulation) -> None:
        self.plans.restore(arrays, map(self._plans_of, population.members))
        self.payoffs = self.plans.payoffs


class SampledEvaluator(PopulationEvaluator):
    def __init__(
        self, simulator: Simulator, judge: Judge, table_episodes: int, rng: np.random.Generator, clock: Clock
    ) -> None:
        self._judge, self._clock = judge, clock
        self._groups_per_entry = math.ceil(table_episodes / simulator.group)
        self.stderr = 1 / math.sqrt(table_episodes)  # a normalised return is within ±1
        self._running = estimates.RunningJudge(simulator, rng)
        self.payoffs = np.empty((0, 0))

    def clear(self) -> None:
        self.payoffs = np.empty((0, 0))
        self._running.forget_members()

    def add_newest(self, population: FrozenPopulation, rng: np.random.Generator) -> None:
        others = np.arange(len(population)).repeat(self._groups_per_entry)
        newest = np.full_like(others, len(population) - 1)
        generator, means = generator_from(rng, population.simulator.device), []
        for seat in population.seats:
            self._clock.expired(note="sampling the payoff table")
            returns = population.meet(newest, population, others, np.full_like(others, seat), generator)
            means.append(returns.view(len(population), -1).mean(1).cpu().numpy().astype(float))
            self.episodes += returns.numel()
        as_first, as_second = for_both_seats(means)
        self.payoffs = bordered(self.payoffs, as_first, -as_second)
        self.payoffs[-1, -1] = (as_first[-1] - as_second[-1]) / 2

    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        if final:
            return estimates.population_exploitability(
                population, self._judge, rng, self._clock, self._running
            )
        budget = max(steps, self._judge.steps) // _TRAINING_PER_JUDGING + 1
        return self._running.measure(population, budget, rng, self._clock)

    def save(self) -> Arrays:
        return {
            "payoffs": self.payoffs,
            "episodes": np.array([self.episodes]),
            **nest("judge", self._running.save()),
        }

    def restore(self, arrays: Arrays, population: FrozenPopulation) -> None:
        self.payoffs, self.episodes = arrays["payoffs"], int(arrays["episodes"][0])
        self._running.restore(unnest("judge", arrays))


def evaluator_for(
    game: Game,
    simulator: Simulator,
    judge: Judge,
    table_episodes: int,
    rng: np.random.Generator,
    clock: Clock,
) -> PopulationEvaluator:
    """Exact where tabulating a member costs little beside training it."""
    if game.has_infoset_table:
        return ExactEvaluator(game, simulator, clock)
    return SampledEvaluator(simulator, judge, table_episodes, rng, clock)
