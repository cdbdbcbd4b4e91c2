"""The payoff table and exploitability of a population that grows, as a training run's does."""

import abc
import math
from collections.abc import Sequence

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import LimitError
from counterplay_engine.evaluation.estimates import Estimator
from counterplay_engine.evaluation.judges import RUNNING, STANDARD, Judge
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

# A judge takes one step for this many of training: in each round, and at the end if it is the standard one.
_TRAINING_PER_ROUND_STEP, _TRAINING_PER_FINAL_STEP = 24, 12
_FEWEST_ROUND_STEPS, _FEWEST_FINAL_STEPS = 500, 5000


class PopulationEvaluator(abc.ABC):
    payoffs: Floats  # (members, members), normalised: the row in the first seat against the column
    plans: Population | None = None  # the members in the sequence form, where evaluation is exact
    episodes = 0  # played for the payoff table
    stderr = 0.0  # the most that one of its entries can have

    def best_addition(self, seat: int, candidates: Sequence[Policy]) -> int:
        """The candidate that would leave the seat least exploitable, the earliest on a tie."""
        raise LimitError("choosing by exact PE needs a game whose tree is compiled")

    @property
    def responder(self) -> Policy | None:
        """That of the last final estimate."""
        return None

    def judge_further(
        self, population: FrozenPopulation, earlier: Measurement, rng: np.random.Generator
    ) -> Measurement | None:
        """A new final estimate, if the judge has been given more steps than made the earlier one."""
        return None

    @abc.abstractmethod
    def clear(self) -> None: ...

    @abc.abstractmethod
    def add_newest(self, population: FrozenPopulation, rng: np.random.Generator) -> None:
        """Take in the population's last member. The others are known already."""

    @abc.abstractmethod
    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        """An estimate's budget follows `steps`: those of the last round or, for the final one, of the whole run."""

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
    def __init__(self, simulator: Simulator, judge: Judge, table_episodes: int, clock: Clock) -> None:
        self._judge, self._clock = judge, clock
        self._groups_per_entry = math.ceil(table_episodes / simulator.group)
        self.stderr = 1 / math.sqrt(table_episodes)  # a normalised return is within ±1
        self._estimator = Estimator(simulator, judge, clock)
        self.payoffs = np.empty((0, 0))

    def clear(self) -> None:
        self.payoffs = np.empty((0, 0))
        self._estimator.forget_members()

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
        most = self._judge.steps_in(population.simulator)
        if not final:
            budget = min(max(steps // _TRAINING_PER_ROUND_STEP, _FEWEST_ROUND_STEPS), most)
            return self._estimator.bound(population, budget, rng)
        if self._judge == STANDARD:
            most = min(max(steps // _TRAINING_PER_FINAL_STEP, _FEWEST_FINAL_STEPS), most)
        return self._estimator.verdict(population, most, rng)

    @property
    def responder(self) -> Policy | None:
        return self._estimator.responder

    def judge_further(
        self, population: FrozenPopulation, earlier: Measurement, rng: np.random.Generator
    ) -> Measurement | None:
        wanted = self._judge.steps_in(population.simulator)
        spent = 0 if earlier.judge == RUNNING else earlier.judge_steps
        if spent >= wanted or (spent and self._judge == STANDARD):
            return None
        return self._estimator.verdict(population, wanted - spent, rng)._replace(judge_steps=wanted)

    def save(self) -> Arrays:
        return {
            "payoffs": self.payoffs,
            "episodes": np.array([self.episodes]),
            **nest("judge", self._estimator.save()),
        }

    def restore(self, arrays: Arrays, population: FrozenPopulation) -> None:
        self.payoffs, self.episodes = arrays["payoffs"], int(arrays["episodes"][0])
        self._estimator.restore(unnest("judge", arrays))
