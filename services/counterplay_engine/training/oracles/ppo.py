"""The PPO oracle. It learns from sampled episodes alone; exact PE is for reporting, and never steers it."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.judges import slowdown
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.native_evaluators import evaluator_for
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.learning.config import PpoConfig, SelfPlayConfig
from counterplay_engine.learning.diversity import diversity_bonus
from counterplay_engine.learning.imitation import as_network
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.learning.responses import Responder
from counterplay_engine.learning.rm_br import Minimax, regret_minimise, reopened
from counterplay_engine.learning.rollouts import generator_from
from counterplay_engine.learning.seats import for_both_seats, for_opposing_seats
from counterplay_engine.learning.self_play import SelfPlay
from counterplay_engine.learning.tasks import Task
from counterplay_engine.named_arrays import Arrays, nest, pack_json, unnest, unpack_json
from counterplay_engine.policies.base import Policy
from counterplay_engine.policies.mlp import Layer, Mlp
from counterplay_engine.policies.network import NetworkPolicy, StoredNetworks
from counterplay_engine.policies.tabular import UniformPolicy
from counterplay_engine.training.oracles.base import Estimates, Expansions, LearningOracle
from counterplay_engine.training.oracles.budget import Budget
from counterplay_engine.training.settings import PpoSettings

_CONFIG = PpoConfig(
    entropy=0.05
)  # more than a best response wants, as a stochastic member is harder to exploit
# Where one network holds a whole population, its members otherwise collapse onto a few sharp policies.
_JOINT_CONFIG = PpoConfig(entropy=0.2)
_EXTRA_FOR_FIRST = 0.25  # of a pool's even shares of the episodes, which makes a fifth of all


def expansion_tasks(seat: int, incumbent: Floats, members: int, candidates: int) -> list[Task]:
    """A task for each candidate, whose mixture holds the members, that candidate and no other."""
    if incumbent.size < members:
        incumbent = reopened(incumbent, members)
    start = reopened(incumbent, members + 1)
    return [
        Task(seat, np.append(start[:-1], start[-1] * one_hot), slot)
        for slot, one_hot in enumerate(np.eye(candidates))
    ]


def _unpadded(network: Mlp, hidden: Sequence[int]) -> Mlp:
    """As it was before it was stacked with larger ones. Padding changes the rounding, and a judge learns from that."""
    widths = [network.inputs, *hidden, network.layers[-1].weight.shape[1]]
    return Mlp(
        tuple(
            Layer(weight[:inputs, :outputs].contiguous(), bias[:, :outputs].contiguous())
            for (weight, bias), (inputs, outputs) in zip(
                network.layers, itertools.pairwise(widths), strict=False
            )
        )
    )


class _SampledExpansions(Expansions[NetworkPolicy]):
    """RM-BR on every expanded population at once. Tasks are listed by the responder's seat, then by candidate."""

    def __init__(
        self, oracle: "PpoOracle", candidates: Sequence[NetworkPolicy], rng: np.random.Generator
    ) -> None:
        self._oracle, self._candidates, self._members = oracle, candidates, len(oracle.members)
        tasks = [
            task
            for seat in oracle.simulator.seats
            for task in expansion_tasks(seat, oracle.incumbent[1 - seat], self._members, len(candidates))
        ]
        self._found, self._responses = oracle.run_rm_br(oracle.opponents.joined(candidates), tasks, rng)

    def _responder(self, seat: int) -> int:
        """The seat of the responder that measured this one. In a symmetric game, one does for both."""
        return for_opposing_seats(self._oracle.simulator.seats)[seat]

    def _task(self, seat: int, candidate: int) -> int:
        return self._responder(seat) * len(self._candidates) + candidate

    def estimates(self, seat: int) -> Estimates:
        tasks = [self._task(seat, candidate) for candidate in range(len(self._candidates))]
        incumbent = self._oracle.incumbent[seat]
        return Estimates(
            exploitabilities=self._found.values[tasks],
            candidate_weights=self._found.mixtures[tasks, self._members :].diagonal(),
            against_incumbent=self._found.against[tasks, : incumbent.size] @ incumbent,
        )

    def exactly_best(self, seat: int) -> int:
        return self._oracle.evaluator.best_addition(1 - self._responder(seat), self._candidates)

    def choose(self, first: int, second: int) -> tuple[NetworkPolicy, NetworkPolicy]:
        mixtures = []
        for seat, choice in enumerate((first, second)):
            mixture = self._found.mixtures[self._task(seat, choice)]
            mixtures.append(np.append(mixture[: self._members], mixture[self._members + choice]))
        self._oracle.incumbent = np.array(mixtures)
        member = NetworkPolicy(self._candidates[first].networks[0], self._candidates[second].networks[1])
        response = NetworkPolicy(
            self._responses[self._task(1, second)], self._responses[self._task(0, first)]
        )
        return member, response


class PpoOracle(LearningOracle[NetworkPolicy]):
    """A member is a network for each seat, and a step is one decision of a learner. No network is ever reset."""

    def __init__(
        self,
        game: Game,
        settings: PpoSettings,
        self_play: SelfPlayConfig,
        first: Sequence[Policy],
        seed: int,
        device: torch.device,
        clock: Clock,
    ) -> None:
        """With no `first` members, it starts from uniform play."""
        self.simulator = simulator = game.simulator(device)
        self._first = [as_network(policy, game, device) for policy in first or [UniformPolicy()]]
        self._diversity, self._clock = settings.diversity, clock
        self._budget = Budget(settings.steps, settings.phase_steps)
        rng = np.random.default_rng(seed)
        generator = generator_from(rng, device)
        self._response_learner = Learner(simulator, _CONFIG, generator)
        self._rm_br_learner = Learner(simulator, _CONFIG, generator)
        self._self_play = SelfPlay(simulator, self_play, generator)
        self.evaluator = evaluator_for(
            game, simulator, settings.judge, settings.table_episodes, clock, settings.exact
        )
        self.members: list[NetworkPolicy] = []
        self.opponents = FrozenPopulation(simulator)  # the same members, ready to play
        self.incumbent = np.empty((2, 0))  # each seat's least exploitable mixture, as RM-BR last found it
        self._measured_at, self._phase_steps = 0, settings.phase_steps

    @property
    def payoffs(self) -> Floats:
        return self.evaluator.payoffs

    @property
    def plans(self) -> Population | None:
        return self.evaluator.plans

    @property
    def done(self) -> float:
        return self._budget.done

    def first_members(self) -> Sequence[NetworkPolicy]:
        return self._first

    def take_phase(self) -> int:
        return self._budget.phase()

    def _learn_responses(
        self,
        pool: Sequence[Profile],
        steps: int,
        rng: np.random.Generator,
        config: PpoConfig = _CONFIG,
        shares: Floats | None = None,
        diversities: Floats | None = None,
    ) -> list[NetworkPolicy]:
        """One conditional network learns them all."""
        shares = np.ones(len(pool)) if shares is None else shares
        diversities = np.full(len(pool), self._diversity) if diversities is None else diversities
        tasks = [
            Task(seat, mixtures[1 - seat], slot, shares[slot], diversities[slot])
            for seat in self.simulator.seats
            for slot, mixtures in enumerate(pool)
        ]
        self._response_learner.config = config
        responder = Responder(self._response_learner, self.opponents, tasks, steps, rng, self._clock)
        bonus = diversity_bonus(self.members, tasks, self.simulator.device) if self._diversity else None
        for _ in responder.train(bonus):
            pass
        self.steps += responder.steps
        networks = responder.networks()
        return [NetworkPolicy(*for_both_seats(networks[slot :: len(pool)])) for slot in range(len(pool))]

    def respond(self, mixtures: Profile, rng: np.random.Generator) -> NetworkPolicy:
        return self.respond_within(self.take_phase(), mixtures, rng)

    def respond_within(self, steps: int, mixtures: Profile, rng: np.random.Generator) -> NetworkPolicy:
        return self._learn_responses([mixtures], steps, rng)[0]

    def respond_to_each(self, pool: Sequence[Profile], rng: np.random.Generator) -> list[NetworkPolicy]:
        """The first is a plain best response. Each of the others draws its own weight of diversity."""
        if len(pool) == 1:
            return [self.respond(pool[0], rng)]
        shares, diversities = np.ones(len(pool)), rng.uniform(0, self._diversity, len(pool))
        shares[0], diversities[0] = 1 + _EXTRA_FOR_FIRST * len(pool), 0.0
        return self._learn_responses(pool, self.take_phase(), rng, shares=shares, diversities=diversities)

    def respond_jointly(self, pool: Sequence[Profile], rng: np.random.Generator) -> list[NetworkPolicy]:
        return self._learn_responses(pool, self.take_phase(), rng, _JOINT_CONFIG)

    def play_self(self, steps: int, rng: np.random.Generator) -> NetworkPolicy:
        self.steps += self._self_play.train(steps, rng, self._clock)
        return self._self_play.snapshot()

    def least_exploitable(self) -> Profile:
        first, second = (reopened(mixture, len(self.members)) for mixture in self.incumbent)
        return first, second

    def run_rm_br(
        self, opponents: FrozenPopulation, tasks: Sequence[Task], rng: np.random.Generator
    ) -> tuple[Minimax, list[Mlp]]:
        """For a phase. Returns each task's least exploitable mixture, and the response to it."""
        responder = Responder(self._rm_br_learner, opponents, tasks, self.take_phase(), rng, self._clock)
        found = regret_minimise(responder)
        self.steps += responder.steps
        return found, responder.networks()

    def respond_to_least_exploitable(self, rng: np.random.Generator) -> NetworkPolicy:
        start = self.least_exploitable()
        tasks = [Task(seat, start[1 - seat]) for seat in self.simulator.seats]
        found, networks = self.run_rm_br(self.opponents, tasks, rng)
        self.incumbent = np.array(for_opposing_seats(list(found.mixtures)))
        return NetworkPolicy(*for_both_seats(networks))

    def evaluate(
        self, candidates: Sequence[NetworkPolicy], rng: np.random.Generator
    ) -> Expansions[NetworkPolicy]:
        return _SampledExpansions(self, candidates, rng)

    def add(self, member: NetworkPolicy, rng: np.random.Generator) -> None:
        self.members.append(member)
        self.opponents.extend([member])
        self.evaluator.add_newest(self.opponents, rng)

    def keep(self, count: int, rng: np.random.Generator) -> None:
        kept = self.members[:count]
        self.only_grows = self.only_grows and count >= len(self.members)
        self.members, self.opponents = [], FrozenPopulation(self.simulator)
        self.evaluator.clear()
        for member in kept:
            self.add(member, rng)

    def measure(self, rng: np.random.Generator, final: bool) -> Measurement:
        since, self._measured_at = self.steps - self._measured_at, self.steps
        # The first round trains nothing. It counts as two phases, or as less where its point would come late.
        steps = self.steps if final else since or int(2 * self._phase_steps / slowdown(self.simulator))
        return self.evaluator.measure(self.opponents, steps, final, rng)

    def judge_further(self, earlier: Measurement, rng: np.random.Generator) -> Measurement | None:
        return self.evaluator.judge_further(self.opponents, earlier, rng)

    def stored_members(self) -> StoredNetworks:
        return StoredNetworks.of(self.members, self.simulator.encoding)

    def _parts(self) -> dict[str, Budget | Learner | SelfPlay]:
        return {
            "budget": self._budget,
            "self_play": self._self_play,
            "response_learner": self._response_learner,
            "rm_br_learner": self._rm_br_learner,
        }

    def save(self) -> Arrays:
        members = self.stored_members()
        arrays: Arrays = {
            "incumbent": self.incumbent,
            "only_grows": np.array([self.only_grows]),
            "measured_at": np.array([self._measured_at]),
            "widths": pack_json([[network.hidden for network in member.networks] for member in self.members]),
            "architecture": pack_json(members.architecture),
            **nest("members", members.parameters),
            **nest("evaluation", self.evaluator.save()),
        }
        for name, part in self._parts().items():
            arrays |= nest(name, part.save())
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self.incumbent, self._measured_at = arrays["incumbent"], int(arrays["measured_at"][0])
        self.only_grows = "only_grows" not in arrays or bool(arrays["only_grows"][0])
        stored = StoredNetworks(unpack_json(arrays["architecture"]), unnest("members", arrays))
        self.members = stored.unpack(self.simulator.device)
        if "widths" in arrays:  # format 1 has none
            self.members = [
                NetworkPolicy(*map(_unpadded, member.networks, widths))
                for member, widths in zip(self.members, unpack_json(arrays["widths"]), strict=True)
            ]
        self.opponents = FrozenPopulation(self.simulator, self.members)
        self.evaluator.restore(unnest("evaluation", arrays), self.opponents)
        for name, part in self._parts().items():
            part.restore(unnest(name, arrays))
