"""Estimating exploitability with a learned responder, which can only bound it from below.

A judge shares no weights and no episodes with training.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.training.judges import JUDGES, Judge
from counterplay_engine.training.neural.network import Weights, greedy, trimmed
from counterplay_engine.training.neural.play import Roster, generator_from
from counterplay_engine.training.neural.ppo import Learner, Tuning
from counterplay_engine.training.neural.responses import Responder, Task, allot
from counterplay_engine.training.neural.rm_br import regret_minimise, reopened
from counterplay_engine.training.neural.simulators.base import Simulator

TUNING = Tuning(soap=False)  # the standard judge is a fixed yardstick, whatever training comes to use
_STEPS_PER_EPISODE = 40  # the responder is scored on one fresh episode for this many steps of its training
_WARM_RATE = 0.3


class RunningJudge:
    """RM-BR with a responder that lives on, and so follows a growing population for few steps a round."""

    def __init__(self, simulator: Simulator, rng: np.random.Generator) -> None:
        self._learner = Learner(simulator, TUNING, generator_from(rng, simulator.device))
        self._mixtures, self._steps = np.empty((2, 0)), 0

    def forget_members(self) -> None:
        self._mixtures = np.empty((2, 0))

    def measure(self, roster: Roster, budget: int, rng: np.random.Generator, clock: Clock) -> Measurement:
        seats = roster.seats
        tasks = [Task(seat, reopened(self._mixtures[1 - seat], len(roster))) for seat in seats]
        responder = Responder(self._learner, roster, tasks, budget, rng, clock)
        found = regret_minimise(responder)
        self._mixtures, self._steps = found.mixtures[[-1, 0]], self._steps + responder.steps
        value, stderr = (
            max(float(found.values.mean()), 0.0),
            float(np.linalg.norm(found.stderrs)) / len(seats),
        )
        return Measurement(value, (self._mixtures[0], self._mixtures[1]), stderr, "running", self._steps)

    def save(self) -> Arrays:
        return {
            "mixtures": self._mixtures,
            "steps": np.array([self._steps]),
            **nest("learner", self._learner.save()),
        }

    def restore(self, arrays: Arrays) -> None:
        self._mixtures, self._steps = arrays["mixtures"], int(arrays["steps"][0])
        self._learner.restore(unnest("learner", arrays))


def _score(
    roster: Roster, policy: Weights, seat: int, mixture: Floats, episodes: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The policy's mean return against the mixture, and the variance of that mean."""
    simulator = roster.simulator
    others = allot(mixture, max(episodes // simulator.group, 2), rng)
    own, seats = np.zeros_like(others), np.full_like(others, seat)
    generator = generator_from(rng, simulator.device)
    returns = Roster(simulator, [(policy, policy)]).meet(own, roster, others, seats, generator).mean(1)
    return float(returns.mean()), float(returns.var()) / len(returns)


def _responses(
    roster: Roster,
    tasks: Sequence[Task],
    judge: Judge,
    rng: np.random.Generator,
    clock: Clock,
    tuning: Tuning,
) -> list[list[Weights]]:
    """For each task, the policies to try."""
    simulator = roster.simulator

    def trained(learner: Learner, tasks: Sequence[Task], steps: int) -> list[Weights]:
        responder = Responder(learner, roster, tasks, steps, rng, clock)
        for _ in responder.train():
            clock.expired(
                note=f"the {judge.name} judge has trained for {responder.steps:,} of {steps:,} steps"
            )
        return responder.policies()

    fresh = Learner(simulator, tuning, generator_from(rng, simulator.device))
    found = [[policy] for policy in trained(fresh, tasks, judge.steps)]
    for task, policies in zip(tasks, found, strict=True) if judge.warm and roster.members else ():
        start = trimmed(roster.members[int(task.mixture.argmax())][task.seat])
        warm = Learner(simulator, tuning.resized(start, _WARM_RATE), generator_from(rng, simulator.device))
        warm.network.imitate(start)
        policies += trained(warm, [task], judge.steps // len(tasks))
    return [[*policies, *map(greedy, policies)] for policies in found]


def _earnings(
    roster: Roster,
    tasks: Sequence[Task],
    judge: Judge,
    rng: np.random.Generator,
    clock: Clock,
    tuning: Tuning,
) -> Floats:
    """Each task's mean return and its variance. The best policy is picked on some episodes, and scored on others."""
    episodes, scores = max(judge.steps // _STEPS_PER_EPISODE // len(tasks), 256), []
    for task, policies in zip(tasks, _responses(roster, tasks, judge, rng, clock, tuning), strict=True):
        trials = [
            _score(roster, policy, task.seat, task.mixture, episodes // 4, rng)[0] for policy in policies
        ]
        scores.append(
            _score(roster, policies[int(np.argmax(trials))], task.seat, task.mixture, episodes, rng)
        )
    return np.array(scores)


def exploit(
    roster: Roster,
    mixtures: Profile,
    judge: Judge,
    rng: np.random.Generator,
    clock: Clock,
    tuning: Tuning | None = None,
) -> Measurement:
    """The exploitability of fixed mixtures."""
    tuning = tuning or replace(TUNING, soap=judge.soap)
    seats = roster.seats if np.array_equal(*mixtures) else SEATS
    tasks = [Task(seat, mixtures[1 - seat]) for seat in seats]
    value, variance = _earnings(roster, tasks, judge, rng, clock, tuning).mean(axis=0).tolist()
    return Measurement(max(value, 0.0), mixtures, (variance / len(tasks)) ** 0.5, judge.name, judge.steps)


def _or_heaviest(
    roster: Roster, mixtures: Profile, steps: int, rng: np.random.Generator, clock: Clock
) -> Profile:
    """RM-BR is slow to drop members that are only a little worse, so its favourite gets a trial alone."""
    tasks = [
        Task(seat, mixture, slot)
        for seat in roster.seats
        for slot, mixture in enumerate((mixtures[1 - seat], np.eye(len(roster))[mixtures[1 - seat].argmax()]))
    ]
    means = _earnings(roster, tasks, Judge("trial", steps), rng, clock, TUNING)[:, 0].reshape(-1, 2)
    chosen = [tasks[2 * seat + int(pair.argmin())].mixture for seat, pair in enumerate(means)]
    return chosen[-1], chosen[0]


def verdict(
    roster: Roster, judge: Judge, rng: np.random.Generator, clock: Clock, running: RunningJudge | None = None
) -> Measurement:
    """A population's exploitability. The responder that measures the mixture has no part in choosing it."""
    mixtures: Profile = np.ones(1), np.ones(1)
    if len(roster) > 1:
        steps, finder = (
            min(judge.steps, JUDGES["standard"].steps),
            running or RunningJudge(roster.simulator, rng),
        )
        found = finder.measure(roster, steps // (2 if running else 1), rng, clock)  # it has a head start
        mixtures = _or_heaviest(roster, found.mixtures, steps, rng, clock)
    return exploit(roster, mixtures, judge, rng, clock)
