"""From a rollout to what an update needs: advantages and value targets."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.games.simulators.tensors import pick
from counterplay_engine.learning.rollouts import Rollout, Step

_KEY_BITS = 32  # a tree has fewer than 2³² information sets, so a task and a key fit one integer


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


def advantages(steps: Sequence[Step], rollout: Rollout, gae_lambda: float) -> list[Tensor]:
    """Generalised advantage estimates for each step, with no discount.

    The ratios make them the policy's own, however much the actor explored.
    """
    # Each episode's λ-return at its next decision. It includes the rewards before that decision, so those that
    # come between two decisions need no attributing.
    lambda_returns, found = rollout.returns.clone(), []
    for step in reversed(steps):
        expected = step.values + pick(rollout.earned[step.turn], step.rows) if rollout.earned else step.values
        target = pick(lambda_returns, step.rows)
        found.append((target - expected) * step.counts)
        blended = target - (1 - gae_lambda * step.ratios) * found[-1]
        lambda_returns = blended if step.rows is None else lambda_returns.index_copy_(0, step.rows, blended)
    return found[::-1]


def _situations(simulator: Simulator, steps: Sequence[Step], tasks: Tensor) -> tuple[Tensor, Tensor | None]:
    """Each decision's row of the batch, and one decision for each row; None if each has a row to itself."""
    decisions = torch.arange(len(tasks), device=tasks.device)
    keys = [step.keys for step in steps if step.keys is not None]
    if not (keys and simulator.compacts):
        return decisions, None
    distinct, rows = (torch.cat(keys) + (tasks << _KEY_BITS)).unique(return_inverse=True)
    return rows, torch.empty_like(distinct).scatter_(0, rows, decisions)


def to_batch(simulator: Simulator, steps: Sequence[Step], rollout: Rollout, gae_lambda: float) -> Batch:
    found = torch.cat(advantages(steps, rollout, gae_lambda))
    counts, tasks, features, masks, actions, values, ratios = (
        torch.cat([getattr(step, name) for step in steps])
        for name in ("counts", "tasks", "features", "masks", "actions", "values", "ratios")
    )
    logits = torch.cat([step.logits for step in steps], 1)
    rows, kept = _situations(simulator, steps, tasks)
    size = len(counts if kept is None else kept)

    def by_row(amounts: Tensor) -> Tensor:
        return amounts.new_zeros(size).index_add_(0, rows, amounts)

    cells = rows * simulator.actions + actions

    def by_row_and_action(amounts: Tensor) -> Tensor:
        return amounts.new_zeros(size * simulator.actions).index_add_(0, cells, amounts).view(size, -1)

    visits = by_row(counts)
    return Batch(
        tasks=pick(tasks, kept),
        features=pick(features, kept),
        masks=pick(masks, kept),
        log_policy=(logits if kept is None else logits[:, kept]).log_softmax(0).T.contiguous(),
        gains=by_row_and_action(found.clamp(min=0)),
        losses=by_row_and_action(found.clamp(max=0)),
        visits=visits,
        targets=by_row(ratios * found + values * counts) / visits.clamp(min=1),
    )
