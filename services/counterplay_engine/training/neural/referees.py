"""A neural population's payoff table and exploitability: exact where the tree fits, and sampled elsewhere."""

from collections.abc import Sequence

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.population import Population, bordered
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.training import judges
from counterplay_engine.training.neural.judge import RunningJudge, verdict
from counterplay_engine.training.neural.network import Member
from counterplay_engine.training.neural.play import Roster, generator_from
from counterplay_engine.training.neural.world import World
from counterplay_engine.training.settings import NeuralSettings

_RUNNING_SHARE = 16  # the running judge takes one step for this many of training


class ExactReferee:
    episodes = 0

    def __init__(self, world: World) -> None:
        self._world = world
        self.clear()

    def plans(self, member: Member) -> Profile:
        return self._world.game.form.plans(self._world.table.policies(member))

    def clear(self) -> None:
        self.population = Population(self._world.game.form)
        self.payoffs = self.population.payoffs

    def add(self, roster: Roster, rng: np.random.Generator) -> None:
        self.population.add(self.plans(roster.members[-1]))
        self.payoffs = self.population.payoffs

    def measure(self, roster: Roster, steps: int, final: bool, rng: np.random.Generator) -> Measurement:
        return self.population.measure()

    def save(self) -> Arrays:
        return self.population.save(plans=False)  # they outweigh the networks that they follow from

    def restore(self, arrays: Arrays, members: Sequence[Member]) -> None:
        self.population.restore(arrays, map(self.plans, members))
        self.payoffs = self.population.payoffs


class SampledReferee:
    def __init__(
        self, world: World, settings: NeuralSettings, rng: np.random.Generator, clock: Clock
    ) -> None:
        self._simulator, self._clock = world.simulator, clock
        self._groups = -(-settings.table_episodes // world.simulator.group)
        self._judge = judges.named(settings.judge, settings.judge_steps)
        self._running = RunningJudge(world.simulator, rng)
        self.payoffs, self.episodes = np.empty((0, 0)), 0

    def clear(self) -> None:
        self.payoffs = np.empty((0, 0))
        self._running.forget_members()

    def add(self, roster: Roster, rng: np.random.Generator) -> None:
        simulator, newest = self._simulator, len(roster) - 1
        others, generator = np.arange(len(roster)).repeat(self._groups), generator_from(rng, simulator.device)
        means = []
        for seat in roster.seats:
            self._clock.expired(note="sampling the payoff table")
            returns = roster.meet(
                np.full_like(others, newest), roster, others, np.full_like(others, seat), generator
            )
            means.append(returns.view(len(roster), -1).mean(1).cpu().numpy().astype(float))
            self.episodes += returns.numel()
        self.payoffs = bordered(self.payoffs, means[0], -means[-1])
        self.payoffs[-1, -1] = (means[0][-1] - means[-1][-1]) / 2

    def measure(self, roster: Roster, steps: int, final: bool, rng: np.random.Generator) -> Measurement:
        """`steps` were trained since the last measurement."""
        if final:
            return verdict(roster, self._judge, rng, self._clock, self._running)
        return self._running.measure(
            roster, max(steps, self._judge.steps) // _RUNNING_SHARE + 1, rng, self._clock
        )

    def save(self) -> Arrays:
        return {
            "payoffs": self.payoffs,
            "episodes": np.array([self.episodes]),
            **nest("judge", self._running.save()),
        }

    def restore(self, arrays: Arrays, members: Sequence[Member]) -> None:
        self.payoffs, self.episodes = arrays["payoffs"], int(arrays["episodes"][0])
        self._running.restore(unnest("judge", arrays))
