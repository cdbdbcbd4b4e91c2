"""A learner's decisions in a batch of episodes, and their advantages."""

from typing import NamedTuple

import torch
from torch import Tensor

from counterplay_engine.training.neural.network import Conditioned
from counterplay_engine.training.neural.play import spread
from counterplay_engine.training.neural.simulators.base import Simulator, View, draw, pick


class _Step(NamedTuple):
    rows: Tensor | None  # the episodes that this step holds
    counts: Tensor  # 1 for a real decision, and 0 for an episode that is only carried along
    tasks: Tensor
    keys: Tensor | None
    features: Tensor
    masks: Tensor
    scores: Tensor  # (actions, n): masked logits
    actions: Tensor
    values: Tensor
    ratios: Tensor  # the policy's chance of the action, over the chance with which it was drawn


class Batch(NamedTuple):
    """One row for each distinct situation. PPO's objective needs only these sums over its visits."""

    tasks: Tensor
    features: Tensor
    masks: Tensor
    log_policy: Tensor  # (n, actions), when the episodes were played
    gains: Tensor  # (n, actions): the sum of the positive advantages
    losses: Tensor  # (n, actions): the sum of the negative ones
    visits: Tensor
    targets: Tensor  # the mean value target


def exploring(policy: Tensor, legal: Tensor, exploration: float) -> Tensor:
    """The policy, (actions, n), with a share of uniform play."""
    return torch.addcmul(policy * (1 - exploration), legal, exploration / legal.sum(0))


class Recorder:
    """An actor that samples from a network, under each episode's task, and remembers what it did."""

    def __init__(
        self,
        simulator: Simulator,
        network: Conditioned,
        tasks: Tensor,
        generator: torch.Generator,
        exploration: float = 0.0,
    ) -> None:
        self._simulator, self._network, self._generator = simulator, network, generator
        self._tasks, self._exploration = tasks, exploration
        self.steps: list[_Step] = []

    def __call__(self, view: View) -> Tensor:
        rows = self._simulator.live(view)
        if rows is not None and not len(rows):
            return torch.zeros_like(self._tasks)
        (features, masks), tasks = self._simulator.observe(view, rows), pick(self._tasks, rows)
        scores, values = self._network(features, tasks)
        scores += masks.T
        policy = scores.softmax(0)
        behaviour = (
            exploring(policy, (masks.T == 0).float(), self._exploration) if self._exploration else policy
        )
        actions = draw(behaviour.cumsum(0), self._generator)
        ratios = (policy.gather(0, actions[None]) / behaviour.gather(0, actions[None]))[0]
        counts = torch.ones_like(values) if rows is not None or view.active is None else view.active.float()
        keys = None if view.keys is None else pick(view.keys, rows)
        self.steps.append(_Step(rows, counts, tasks, keys, features, masks, scores, actions, values, ratios))
        return spread(actions, rows, len(self._tasks))

    def advantages(self, returns: Tensor, trace: float) -> list[Tensor]:
        """Generalised advantage estimates for each step, with no discount and the only reward at the end.

        The ratios make them the policy's own, however much the actor explored.
        """
        onward, found = returns.clone(), []  # each episode's λ-return from its next decision on
        for step in reversed(self.steps):
            target = pick(onward, step.rows)
            found.append((target - step.values) * step.counts)
            blended = target - (1 - trace * step.ratios) * found[-1]
            onward = blended if step.rows is None else onward.index_copy_(0, step.rows, blended)
        return found[::-1]


def gather(simulator: Simulator, recorder: Recorder, returns: Tensor, trace: float) -> Batch | None:
    """None if the learner had no decision to make."""
    if not (steps := recorder.steps):
        return None
    advantages = torch.cat(recorder.advantages(returns, trace))
    counts, tasks, features, masks, actions, values, ratios = (
        torch.cat([getattr(step, name) for step in steps])
        for name in ("counts", "tasks", "features", "masks", "actions", "values", "ratios")
    )
    scores = torch.cat([step.scores for step in steps], 1)
    row, kept = torch.arange(len(counts), device=counts.device), None
    if simulator.compacts and steps[0].keys is not None:
        keys = torch.cat([step.keys for step in steps if step.keys is not None])
        distinct, merged = (keys + (tasks << 32)).unique(return_inverse=True)
        row, kept = merged, torch.empty_like(distinct).scatter_(0, merged, row)
    size = len(counts if kept is None else kept)

    def summed(places: Tensor, amounts: Tensor, width: int) -> Tensor:
        return amounts.new_zeros(size * width).index_add_(0, places, amounts)

    cells, visits = row * simulator.actions + actions, summed(row, counts, 1)
    gains, losses = (
        summed(cells, part, simulator.actions).view(size, -1)
        for part in (advantages.clamp(min=0), advantages.clamp(max=0))
    )
    targets = summed(row, ratios * advantages + values * counts, 1) / visits.clamp(min=1)
    log_policy = (scores if kept is None else scores[:, kept]).log_softmax(0).T.contiguous()
    return Batch(
        pick(tasks, kept), pick(features, kept), pick(masks, kept), log_policy, gains, losses, visits, targets
    )
