"""What a judge learns to play with: networks that see their own seat's observations, and nothing else."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from counterplay_engine.errors import InputError
from counterplay_engine.games.simulators.base import Simulator, Turn
from counterplay_engine.games.simulators.encoding import INFORMATION_STATE, Encoding
from counterplay_engine.games.simulators.tensors import pick, scatter
from counterplay_engine.learning.rollouts import Actor
from counterplay_engine.policies.base import Observations, Policy
from counterplay_engine.policies.mlp import Mlp
from counterplay_engine.policies.network import NetworkPolicy, StoredNetworks

# A trace is a moving average of the seat's earlier observations and actions, in which the latest has this weight.
TRACE_RATE = 0.2


def _advanced(trace: Tensor, features: Tensor, actions: Tensor) -> Tensor:
    chosen = one_hot(actions, trace.shape[1] - features.shape[1])
    return trace.lerp(torch.cat([features, chosen], 1), TRACE_RATE)


def _trace_size(simulator: Simulator) -> int:
    """0 where the features are known to forget nothing."""
    tensors = simulator.encoding.tensors
    names_infosets = simulator.table is not None and not tensors
    if tensors == (INFORMATION_STATE,) or names_infosets:
        return 0
    return simulator.encoding.features + simulator.actions


def input_size(simulator: Simulator) -> int:
    return simulator.encoding.features + _trace_size(simulator)


class Memory:
    """One seat's trace in each episode."""

    def __init__(self, simulator: Simulator, episodes: int) -> None:
        size = _trace_size(simulator)
        self._traces = torch.zeros(episodes, size, device=simulator.device) if size else None

    def inputs(self, features: Tensor, rows: Tensor) -> Tensor:
        return features if self._traces is None else torch.cat([features, pick(self._traces, rows)], 1)

    def note(self, features: Tensor, actions: Tensor, rows: Tensor) -> None:
        if self._traces is not None:
            self._traces.index_copy_(0, rows, _advanced(pick(self._traces, rows), features, actions))


def acting_rows(turn: Turn, episodes: int) -> Tensor:
    """The episodes in which the side is to act."""
    if turn.active is not None:
        return turn.active.nonzero()[:, 0]
    shown = turn.keys if turn.masks is None else turn.masks
    assert shown is not None
    return torch.arange(episodes, device=shown.device)


def expected(pairs: Tensor, chances: Tensor) -> Tensor:
    """The mean of (n, the opponent's actions, own actions) under the opponent's chances."""
    return (pairs * chances[:, :, None]).sum(1)


class Responder(NamedTuple):
    """For one seat. It takes the legal action that it values most.

    Its networks' inputs are the features, followed by the trace if there is one. Where both players move at once,
    it values each pair of moves and predicts the opponent's, which is far easier to learn than their product.
    """

    values: Mlp  # of each action or, with a predictor, of each action after each of the opponent's in turn
    predictor: Mlp | None = None  # the logits of the opponent's actions

    def appraise(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The values, (n, actions), and the same after each of the opponent's, (n, 1 or actions, actions)."""
        values = self.values(inputs)
        if self.predictor is None:
            return values, values[:, None]
        chances = self.predictor(inputs).softmax(1)
        pairs = values.unflatten(1, (chances.shape[1], chances.shape[1]))
        return expected(pairs, chances), pairs

    def on(self, device: torch.device) -> "Responder":
        def moved(network: Mlp) -> Mlp:
            return network.map(lambda tensor: tensor.to(device))

        return Responder(moved(self.values), self.predictor and moved(self.predictor))

    def actor(self, simulator: Simulator, episodes: int) -> Actor:
        memory = Memory(simulator, episodes)

        def act(turn: Turn) -> Tensor:
            rows = acting_rows(turn, episodes)
            features, masks = simulator.observe(turn, rows)
            values, _ = self.appraise(memory.inputs(features, rows))
            actions = (values + masks).argmax(1)
            memory.note(features, actions, rows)
            return scatter(actions, rows, episodes)

        return act


class ResponderPolicy(Policy):
    """A responder for each seat."""

    def __init__(self, first: Responder, second: Responder, encoding: Encoding) -> None:
        self.responders, self._encoding = (first, second), encoding

    def probabilities(self, observations: Observations, legal: Tensor, seat: int) -> Tensor:
        responder, inputs = self.responders[seat], observations.features
        if trace_size := responder.values.inputs - inputs.shape[1]:
            if observations.earlier is None:
                raise InputError("this responder's play depends on its earlier decisions; give those")
            trace = inputs.new_zeros(len(inputs), trace_size)
            for seen, _, actions in observations.earlier:
                trace = _advanced(trace, seen.features, actions)
            inputs = torch.cat([inputs, trace], 1)
        values, _ = responder.appraise(inputs)
        return one_hot(values.masked_fill(~legal, -torch.inf).argmax(1), legal.shape[1]).float()

    def on(self, device: torch.device) -> "ResponderPolicy":
        first, second = self.responders
        return ResponderPolicy(first.on(device), second.on(device), self._encoding)

    def stored(self) -> dict[str, StoredNetworks]:
        """The two seats' networks, by their fields of Responder."""
        first, second = self.responders
        return {
            name: StoredNetworks.of([NetworkPolicy(own, other)], self._encoding)
            for name, own, other in zip(Responder._fields, first, second, strict=True)
            if own and other
        }
