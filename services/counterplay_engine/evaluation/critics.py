"""Critics, which value each of a responder's actions. They see what is hidden, and so may teach but never play."""

import abc
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from counterplay_engine.errors import InputError
from counterplay_engine.evaluation.judges import Judge, is_slow
from counterplay_engine.evaluation.responders import acting_rows
from counterplay_engine.games.simulators.base import Episodes, Simulator, Turn
from counterplay_engine.games.simulators.tensors import pick
from counterplay_engine.policies.mlp import Mlp

CODE_SIZE = 8
_BRANCHES_AT_ONCE = 4096  # so that their features stay in the processor's cache


def member_codes(members: int, device: torch.device) -> Tensor:
    """(members, CODE_SIZE): random signs, which stay the same as more members join."""
    signs = np.sign(np.random.default_rng(0).random((members, CODE_SIZE)) - 0.5)
    return torch.tensor(signs / np.sqrt(CODE_SIZE), dtype=torch.float32, device=device)


class Payoffs:
    """Side 0's rewards, normalised so that an episode's add up to its return."""

    def __init__(self, simulator: Simulator, seat: int) -> None:
        self._centre, self._scale = simulator.units.centre * (1 - 2 * seat), simulator.units.scale

    def of_last_step(self, episodes: Episodes, ended: Tensor) -> Tensor:
        """`ended` is whether each episode ended with that step."""
        rewards = episodes.rewards()
        if rewards is None:
            rewards = torch.zeros_like(ended, dtype=torch.float32)
        if self._centre:
            rewards = rewards.double() - self._centre * ended.double()
        return (rewards / self._scale).float()


class Critic(abc.ABC):
    """For one batch of episodes. `codes` tell it which member each episode meets, (episodes, n)."""

    # How far the outcome of the action taken corrects its value. At 1 the critic is only a control variate.
    correction: float

    def __init__(self, simulator: Simulator, network: Mlp, codes: Tensor, payoffs: Payoffs) -> None:
        self.simulator, self.network, self.codes, self.payoffs = simulator, network, codes, payoffs

    @staticmethod
    @abc.abstractmethod
    def shape(simulator: Simulator, episodes: Episodes) -> tuple[int, int]:
        """Its network's inputs, besides the code, and outputs."""

    def watch(self, turns: Sequence[Turn], replies: Tensor) -> None:  # noqa: B027
        """Hear of each turn, and of the opponent's actions in it."""

    @abc.abstractmethod
    def action_values(self, episodes: Episodes, rows: Tensor, legal: Tensor, replies: Tensor) -> Tensor:
        """(rows, actions), given what the opponent does at the same moment. Any value if illegal."""

    @abc.abstractmethod
    def inputs_after(self, episodes: Episodes, rows: Tensor) -> Tensor:
        """What its network learns from, once the episodes have made their step."""

    @staticmethod
    @abc.abstractmethod
    def errors(outputs: Tensor, actions: Tensor, rewards: Tensor, later: Tensor, ended: Tensor) -> Tensor:
        """Of its network's outputs, when the actions earned `rewards` at once and `later` afterwards."""


class BranchingCritic(Critic):
    """Tries each action in a copy of the episode, and values the state that it leads to."""

    correction = 0.6

    @staticmethod
    def shape(simulator: Simulator, episodes: Episodes) -> tuple[int, int]:
        return episodes.full_features().shape[1], 1

    def action_values(self, episodes: Episodes, rows: Tensor, legal: Tensor, replies: Tensor) -> Tensor:
        values = torch.zeros_like(legal, dtype=torch.float32)
        for pairs in legal.nonzero().split(_BRANCHES_AT_ONCE):
            decisions, actions = pairs.unbind(1)
            origins = pick(rows, decisions)
            branches = episodes.copy(origins)
            branches.step([actions, pick(replies, origins)])
            ended = branches.over()
            found = self.payoffs.of_last_step(branches, ended)
            if not ended.all():
                inputs = torch.cat([branches.full_features(), pick(self.codes, origins)], 1)
                found = found + self.network(inputs)[:, 0] * ~ended
            values[decisions, actions] = found
        return values

    def inputs_after(self, episodes: Episodes, rows: Tensor) -> Tensor:
        return torch.cat([pick(episodes.full_features(), rows), pick(self.codes, rows)], 1)

    @staticmethod
    def errors(outputs: Tensor, actions: Tensor, rewards: Tensor, later: Tensor, ended: Tensor) -> Tensor:
        return (outputs[:, 0] - later) * ~ended


class ObservingCritic(Critic):
    """Needs no branching: it sees the latest observation of each side, and the opponent's latest action."""

    correction = 1.0

    def __init__(self, simulator: Simulator, network: Mlp, codes: Tensor, payoffs: Payoffs) -> None:
        super().__init__(simulator, network, codes, payoffs)
        self._opposing = codes.new_zeros(len(codes), simulator.encoding.features + simulator.actions)

    @staticmethod
    def shape(simulator: Simulator, episodes: Episodes) -> tuple[int, int]:
        """The first output is the state's value, and the rest are each action's advantage."""
        return 2 * simulator.encoding.features + simulator.actions, 1 + simulator.actions

    def watch(self, turns: Sequence[Turn], replies: Tensor) -> None:
        self._own_turn, rows = turns[0], acting_rows(turns[1], len(replies))
        features, _ = self.simulator.observe(turns[1], rows)
        self._opposing[rows] = torch.cat([features, one_hot(pick(replies, rows), self.simulator.actions)], 1)

    def action_values(self, episodes: Episodes, rows: Tensor, legal: Tensor, replies: Tensor) -> Tensor:
        features, _ = self.simulator.observe(self._own_turn, rows)
        self._inputs = torch.cat([features, pick(self._opposing, rows), pick(self.codes, rows)], 1)
        outputs = self.network(self._inputs)
        return outputs[:, :1] + outputs[:, 1:]

    def inputs_after(self, episodes: Episodes, rows: Tensor) -> Tensor:
        return self._inputs

    @staticmethod
    def errors(outputs: Tensor, actions: Tensor, rewards: Tensor, later: Tensor, ended: Tensor) -> Tensor:
        return outputs[:, 0] + outputs.gather(1, 1 + actions[:, None])[:, 0] - rewards - later


def critic_for(simulator: Simulator, sample: Episodes, judge: Judge) -> type[Critic]:
    if not judge.branches or is_slow(simulator):
        return ObservingCritic
    try:
        sample.full_features()
    except InputError:  # the simulator cannot branch
        return ObservingCritic
    return BranchingCritic
