"""Estimating exploitability with a learned responder, which can only bound it from below.

A judge shares no weights and no episodes with training.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.judges import STANDARD, Judge
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.learning.responses import Responder
from counterplay_engine.learning.rm_br import regret_minimise, reopened
from counterplay_engine.learning.rollouts import allot, generator_from
from counterplay_engine.learning.seats import for_both_seats, for_opposing_seats
from counterplay_engine.learning.tasks import Task
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.mlp import Mlp
from counterplay_engine.policies.network import NetworkPolicy, greedy

_STEPS_PER_EPISODE = 40  # the responder is scored on one fresh episode for this many steps of its training
_FEWEST_EPISODES = 256
_TRIAL_EPISODES = 1 / 4  # of those, for picking among the responders
_WARM_RATE = 0.3  # of the usual learning rate, which would wipe out a warm start


class RunningJudge:
    """RM-BR with a responder that lives on, and so follows a growing population for few steps a round."""

    def __init__(self, simulator: Simulator, rng: np.random.Generator) -> None:
        self._learner = Learner(simulator, STANDARD.ppo, generator_from(rng, simulator.device))
        self._mixtures, self._steps = np.empty((2, 0)), 0

    def forget_members(self) -> None:
        self._mixtures = np.empty((2, 0))

    def measure(
        self, population: FrozenPopulation, budget: int, rng: np.random.Generator, clock: Clock
    ) -> Measurement:
        tasks = [Task(seat, reopened(self._mixtures[1 - seat], len(population))) for seat in population.seats]
        responder = Responder(self._learner, population, tasks, budget, rng, clock)
        found = regret_minimise(responder)
        mixtures = for_opposing_seats(list(found.mixtures))
        self._mixtures, self._steps = np.array(mixtures), self._steps + responder.steps
        return Measurement(
            value=max(float(found.values.mean()), 0.0),
            mixtures=mixtures,
            stderr=float(np.linalg.norm(found.stderrs)) / len(tasks),
            judge="running",
            judge_steps=self._steps,
            responder=NetworkPolicy(*for_both_seats(responder.networks())),
        )

    def save(self) -> Arrays:
        return {
            "mixtures": self._mixtures,
            "steps": np.array([self._steps]),
            **nest("learner", self._learner.save()),
        }

    def restore(self, arrays: Arrays) -> None:
        self._mixtures, self._steps = arrays["mixtures"], int(arrays["steps"][0])
        self._learner.restore(unnest("learner", arrays))


class _Score(NamedTuple):
    mean: float
    variance: float  # of that mean
    network: Mlp


def _score(
    population: FrozenPopulation, network: Mlp, task: Task, episodes: int, rng: np.random.Generator
) -> _Score:
    simulator = population.simulator
    others = allot(task.mixture, max(episodes // simulator.group, 2), rng)
    own, seats = np.zeros_like(others), np.full_like(others, task.seat)
    generator = generator_from(rng, simulator.device)
    responder = FrozenPopulation(simulator, [NetworkPolicy(network, network)])
    returns = responder.meet(own, population, others, seats, generator).mean(1)
    return _Score(float(returns.mean()), float(returns.var()) / len(returns), network)


def _responses(
    population: FrozenPopulation, tasks: Sequence[Task], judge: Judge, rng: np.random.Generator, clock: Clock
) -> list[list[Mlp]]:
    """For each task, the networks to try."""
    simulator = population.simulator

    def trained(learner: Learner, tasks: Sequence[Task], steps: int) -> list[Mlp]:
        responder = Responder(learner, population, tasks, steps, rng, clock)
        for _ in responder.train():
            clock.expired(
                note=f"the {judge.name} judge has trained for {responder.steps:,} of {steps:,} steps"
            )
        return responder.networks()

    fresh = Learner(simulator, judge.ppo, generator_from(rng, simulator.device))
    found = [[network] for network in trained(fresh, tasks, judge.steps)]
    for task, networks in zip(tasks, found, strict=True):
        heaviest = population.members[int(task.mixture.argmax())]
        if judge.warm and isinstance(heaviest, NetworkPolicy):
            start = heaviest.networks[task.seat].trimmed()
            config = replace(
                judge.ppo, hidden=start.hidden, learning_rate=judge.ppo.learning_rate * _WARM_RATE
            )
            warm = Learner(simulator, config, generator_from(rng, simulator.device))
            warm.network.imitate(start)
            networks += trained(warm, [task], judge.steps // len(tasks))
    return [[*networks, *map(greedy, networks)] for networks in found]


def _best_responses(
    population: FrozenPopulation, tasks: Sequence[Task], judge: Judge, rng: np.random.Generator, clock: Clock
) -> list[_Score]:
    """For each task, the best network is picked on some episodes, and scored on others."""
    episodes, scores = max(judge.steps // _STEPS_PER_EPISODE // len(tasks), _FEWEST_EPISODES), []
    for task, networks in zip(tasks, _responses(population, tasks, judge, rng, clock), strict=True):
        trials = [
            _score(population, network, task, int(episodes * _TRIAL_EPISODES), rng) for network in networks
        ]
        best = max(trials, key=lambda trial: trial.mean)
        scores.append(_score(population, best.network, task, episodes, rng))
    return scores


def exploitability(
    population: FrozenPopulation, mixtures: Profile, judge: Judge, rng: np.random.Generator, clock: Clock
) -> Measurement:
    """That of fixed mixtures."""
    seats = population.seats if np.array_equal(*mixtures) else SEATS
    scores = _best_responses(
        population, [Task(seat, mixtures[1 - seat]) for seat in seats], judge, rng, clock
    )
    return Measurement(
        value=max(sum(score.mean for score in scores) / len(seats), 0.0),
        mixtures=mixtures,
        stderr=sum(score.variance for score in scores) ** 0.5 / len(seats),
        judge=judge.name,
        judge_steps=judge.steps,
        responder=NetworkPolicy(*for_both_seats([score.network for score in scores])),
    )


def _mixture_or_heaviest_member(
    population: FrozenPopulation, mixtures: Profile, steps: int, rng: np.random.Generator, clock: Clock
) -> Profile:
    """RM-BR is slow to drop members that are only a little worse, so its favourite gets a trial alone."""
    tasks = []
    for seat in population.seats:
        mixture = mixtures[1 - seat]
        tasks += [Task(seat, mixture, slot=0), Task(seat, np.eye(len(population))[mixture.argmax()], slot=1)]
    scores = _best_responses(population, tasks, Judge("trial", steps), rng, clock)
    chosen = []
    for mixed in range(0, len(tasks), 2):
        alone = mixed + 1
        chosen.append(tasks[alone if scores[alone].mean < scores[mixed].mean else mixed].mixture)
    return for_opposing_seats(chosen)


def population_exploitability(
    population: FrozenPopulation,
    judge: Judge,
    rng: np.random.Generator,
    clock: Clock,
    running: RunningJudge | None = None,
) -> Measurement:
    """The responder that measures the mixture has no part in choosing it."""
    mixtures: Profile = np.ones(1), np.ones(1)
    if len(population) > 1:
        steps = min(judge.steps, STANDARD.steps)
        if running:  # it has a head start, and so needs half as many
            found = running.measure(population, steps // 2, rng, clock)
        else:
            found = RunningJudge(population.simulator, rng).measure(population, steps, rng, clock)
        mixtures = _mixture_or_heaviest_member(population, found.mixtures, steps, rng, clock)
    return exploitability(population, mixtures, judge, rng, clock)
