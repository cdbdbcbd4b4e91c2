"""From a rollout to what an update needs: advantages and value targets."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.games.simulators.tensors import pick
from counterplay_engine.learning.rollouts import Rollout, Step

_KEY_BITS = 32  # a tree has fewer than 2³² information sets, so a task and a key fit one integer
_PADDING_KEY = torch.iinfo(torch.int64).max


class Batch(NamedTuple):
    """One row for each distinct situation. PPO's objective needs only these sums over its visits.

    Where the simulator does not compact, shapes are fixed, so there are also rows with no visits.
    """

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


def _ranked(keys: Tensor) -> tuple[Tensor, Tensor]:
    """Each key's rank among the distinct ones, and a position that holds each rank.

    Unlike `unique`, it reads nothing back from a GPU. Both results are as long as `keys`.
    """
    ascending, order = keys.sort(stable=True)
    ranks = (ascending.diff(prepend=ascending[:1]) != 0).cumsum(0)
    firsts = torch.searchsorted(ranks, torch.arange(len(keys), device=keys.device)).clamp(max=len(keys) - 1)
    return torch.empty_like(ranks).scatter_(0, order, ranks), order[firsts]


def _situations(
    simulator: Simulator, steps: Sequence[Step], tasks: Tensor, counts: Tensor, packed: bool
) -> tuple[Tensor, Tensor | None]:
    """Each decision's row of the batch, and one decision for each row; None if each has a row to itself."""
    decisions = torch.arange(len(tasks), device=tasks.device)
    keys = [step.keys for step in steps if step.keys is not None]
    if not packed or (simulator.compacts and not keys):
        return decisions, None
    situations = torch.cat(keys) + (tasks << _KEY_BITS) if keys else decisions
    if not simulator.compacts:
        return _ranked(situations.masked_fill(counts == 0, _PADDING_KEY))
    distinct, rows = situations.unique(return_inverse=True)
    return rows, torch.empty_like(distinct).scatter_(0, rows, decisions)


def to_batch(
    simulator: Simulator, steps: Sequence[Step], rollout: Rollout, gae_lambda: float, packed: bool = True
) -> Batch:
    """If `packed`, a situation's visits share a row, and any rows with no visits come last."""
    found = torch.cat(advantages(steps, rollout, gae_lambda))
    counts, tasks, features, masks, actions, values, ratios = (
        torch.cat([getattr(step, name) for step in steps])
        for name in ("counts", "tasks", "features", "masks", "actions", "values", "ratios")
    )
    logits = torch.cat([step.logits for step in steps], 1)
    rows, kept = _situations(simulator, steps, tasks, counts, packed)
    size, cells = len(counts if kept is None else kept), rows * simulator.actions + actions

    def summed(amounts: Tensor, places: Tensor, length: int) -> Tensor:
        totals = amounts.new_zeros(length)
        if amounts.is_cuda and kept is not None:  # there, `index_add_` sums repeats in no fixed order
            return totals.index_put_((places,), amounts, accumulate=True)
        return totals.index_add_(0, places, amounts)

    def by_row(amounts: Tensor) -> Tensor:
        return summed(amounts, rows, size)

    def by_row_and_action(amounts: Tensor) -> Tensor:
        return summed(amounts, cells, size * simulator.actions).view(size, -1)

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
