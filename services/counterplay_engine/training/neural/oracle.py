"""The PPO oracle. It learns from sampled episodes alone; exact PE is for reporting, and never steers it."""

from collections.abc import Sequence

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.training.neural import fitting, network, selection
from counterplay_engine.training.neural.budget import Budget
from counterplay_engine.training.neural.diversity import repulsion
from counterplay_engine.training.neural.network import Member, Weights
from counterplay_engine.training.neural.play import Roster, generator_from
from counterplay_engine.training.neural.ppo import Learner, Tuning
from counterplay_engine.training.neural.referees import ExactReferee, SampledReferee
from counterplay_engine.training.neural.responses import Responder, Task
from counterplay_engine.training.neural.rm_br import Minimax, regret_minimise, reopened
from counterplay_engine.training.neural.self_play import SelfPlay
from counterplay_engine.training.neural.world import World
from counterplay_engine.training.settings import NeuralSettings

TUNING = Tuning(entropy=0.05)  # more than a best response wants, as a stochastic member is harder to exploit
# Where one network holds a whole population, its members otherwise collapse onto a few sharp policies.
_SHARED_TUNING = Tuning(entropy=0.2)
_BASE_SHARE = 0.25  # the first mixture's extra episodes, which come to a fifth of all


class NeuralOracle:
    """A member is a network for each seat, and a step is one decision of a learner. No network is ever reset."""

    def __init__(
        self, world: World, settings: NeuralSettings, first: Sequence[Member], seed: int, clock: Clock
    ) -> None:
        self._settings, self._first, self._clock = settings, first, clock
        self._simulator = simulator = world.simulator
        self._seats, rng = simulator.seats, np.random.default_rng(seed)
        generator = generator_from(rng, simulator.device)
        self._explorer, self._evaluator = (Learner(simulator, TUNING, generator) for _ in range(2))
        self._self_play = SelfPlay(simulator, generator, settings.ablation)
        self.budget, self.roster = Budget(settings.steps, settings.phase_steps), Roster(simulator)
        exact = isinstance(world.game, TreeGame)
        self.referee = ExactReferee(world) if exact else SampledReferee(world, settings, rng, clock)
        self.steps, self._measured_at = 0, 0
        self._running = np.empty((2, 0))  # each seat's least exploitable mixture, as RM-BR last found it

    @property
    def payoffs(self) -> Floats:
        return self.referee.payoffs

    @property
    def done(self) -> float:
        return self.budget.done

    def start(self, rng: np.random.Generator) -> Sequence[Member]:
        return self._first or [fitting.uniform(self._simulator)]

    def _members(self, policies: Sequence[Weights]) -> list[Member]:
        """From policies listed seat by seat."""
        count = len(policies) // len(self._seats)
        return list(zip(policies[:count], policies[-count:], strict=True))

    def respond(
        self,
        mixtures: Sequence[Profile],
        rng: np.random.Generator,
        steps: int | None = None,
        whole: bool = False,
    ) -> list[Member]:
        """Several responses are candidates, of which the first gets extra episodes, or a `whole` population."""
        count, most = len(mixtures), self._settings.diversity
        pool = count > 1 and not whole
        self._explorer.tuning = _SHARED_TUNING if whole else TUNING
        diversities = rng.uniform(0, most, count) * (np.arange(count) > 0) if pool else np.full(count, most)
        tasks = [
            Task(
                seat, pair[1 - seat], slot, 1 + _BASE_SHARE * count * (pool and slot == 0), diversities[slot]
            )
            for seat in self._seats
            for slot, pair in enumerate(mixtures)
        ]
        responder = Responder(
            self._explorer, self.roster, tasks, steps or self.budget.phase(), rng, self._clock
        )
        for _ in responder.train(repulsion(self.roster.members, tasks) if most else None):
            pass
        self.steps += responder.steps
        return self._members(responder.policies())

    def play_self(self, steps: int, rng: np.random.Generator) -> Member:
        self.steps += self._self_play.train(steps, rng, self._clock)
        return self._self_play.average()

    def least_exploitable(self) -> Profile:
        first, second = (reopened(mixture, len(self.roster)) for mixture in self._running)
        return first, second

    def _evaluate(
        self, roster: Roster, tasks: Sequence[Task], rng: np.random.Generator
    ) -> tuple[Minimax, list[Weights]]:
        responder = Responder(self._evaluator, roster, tasks, self.budget.phase(), rng, self._clock)
        found = regret_minimise(responder)
        self.steps += responder.steps
        return found, responder.policies()

    def counter(self, rng: np.random.Generator) -> Member:
        start = self.least_exploitable()
        found, policies = self._evaluate(
            self.roster, [Task(seat, start[1 - seat]) for seat in self._seats], rng
        )
        self._running = found.mixtures[[-1, 0]]
        return policies[0], policies[-1]

    def _exact_choices(self, candidates: Sequence[Member]) -> list[int]:
        assert isinstance(self.referee, ExactReferee)
        plans = [self.referee.plans(candidate) for candidate in candidates]
        return [
            self.referee.population.best_addition(1 - seat, [p[1 - seat] for p in plans])[0]
            for seat in self._seats
        ]

    def select(self, candidates: Sequence[Member], rng: np.random.Generator) -> tuple[Member, Member]:
        members, count, ablation = len(self.roster), len(candidates), self._settings.ablation
        tasks = [
            task for s in self._seats for task in selection.trials(s, self._running[1 - s], members, count)
        ]
        found, policies = self._evaluate(self.roster.joined(candidates), tasks, rng)
        # PE is a sum over the seats, so each seat takes its own best candidate. Lists are by the responder's seat.
        parts = [
            Minimax(*(field[seat * count : (seat + 1) * count] for field in found)) for seat in self._seats
        ]
        regularised = ablation != "no_regularisation"
        choices = [
            int(selection.scores(parts[s], self._running[1 - s], regularised).argmin()) for s in self._seats
        ]
        if ablation == "exact_pe":
            choices = self._exact_choices(candidates)
        mixtures = [
            part.mixtures[k, [*range(members), members + k]] for part, k in zip(parts, choices, strict=True)
        ]
        self._running = np.array([mixtures[-1], mixtures[0]])
        winner = candidates[choices[-1]][0], candidates[choices[0]][1]
        return winner, (policies[choices[0]], policies[choices[-1] - count])

    def add(self, member: Member, rng: np.random.Generator) -> None:
        self.roster.extend([member])
        self.referee.add(self.roster, rng)

    def keep(self, count: int, rng: np.random.Generator) -> None:
        """Drop all but the first members."""
        kept, self.roster = self.roster.members[:count], Roster(self._simulator)
        self.referee.clear()
        for member in kept:
            self.add(member, rng)

    @property
    def fixed(self) -> int:
        """How many members the run started with."""
        return len(self._first) or 1

    def measure(self, rng: np.random.Generator, final: bool) -> Measurement:
        since, self._measured_at = self.steps - self._measured_at, self.steps
        return self.referee.measure(self.roster, since, final, rng)

    def _parts(self) -> dict[str, Budget | Learner | SelfPlay]:
        learners = {"explorer": self._explorer, "evaluator": self._evaluator}
        return {"budget": self.budget, "self_play": self._self_play, **learners}

    def save(self) -> Arrays:
        arrays = {"running": self._running, "measured_at": np.array([self._measured_at])}
        arrays |= nest("members", network.to_arrays(self.roster.members)) | nest(
            "referee", self.referee.save()
        )
        for name, part in self._parts().items():
            arrays |= nest(name, part.save())
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self._running, self._measured_at = arrays["running"], int(arrays["measured_at"][0])
        self.roster = Roster(
            self._simulator, network.from_arrays(unnest("members", arrays), self._simulator.device)
        )
        self.referee.restore(unnest("referee", arrays), self.roster.members)
        for name, part in self._parts().items():
            part.restore(unnest(name, arrays))
