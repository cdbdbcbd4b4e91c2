"""The diversity bonus of PSD-PSRO: KL divergence from the population, measured at its nearest member."""

from collections.abc import Sequence

import torch
from torch import Tensor

from counterplay_engine.learning.batches import Batch
from counterplay_engine.learning.ppo import KlPenalty, Regulariser
from counterplay_engine.learning.tasks import Task
from counterplay_engine.policies.mlp import Mlp, stacked
from counterplay_engine.policies.network import NetworkPolicy

_SAMPLE = 256  # the situations on which the nearest member is chosen
_LOWEST_LOG = -5.0  # without a floor, an action that a member never takes would earn an unbounded bonus


def _log_policy(network: Mlp, features: Tensor, masks: Tensor) -> Tensor:
    return (network(features) + masks).log_softmax(-1).clamp(min=_LOWEST_LOG)


def _nearest(stack: Mlp, members: int, batch: Batch, visits: Tensor) -> Mlp:
    """The member with the least cross-entropy from the learner. It is picked without waiting for the device."""
    sample = slice(None, None, len(visits) // _SAMPLE + 1)
    theirs = _log_policy(stack, batch.features[sample].expand(members, -1, -1), batch.masks[sample])
    likeness = (theirs * batch.log_policy[sample].exp()).sum(2) @ visits[sample]
    nearest = likeness.argmax()[None]
    return stack.map(lambda tensor: tensor.index_select(0, nearest)[0])


def diversity_bonus(
    members: Sequence[NetworkPolicy], tasks: Sequence[Task], device: torch.device
) -> Regulariser:
    stacks = {seat: stacked([m.networks[seat] for m in members]) for seat in {task.seat for task in tasks}}
    seats = torch.tensor([task.seat for task in tasks], device=device)
    strengths = torch.tensor([-float(task.diversity) for task in tasks], device=device)

    def penalty(batch: Batch) -> KlPenalty:
        reference = torch.zeros_like(batch.masks)
        for seat, stack in stacks.items():
            own = seats[batch.tasks] == seat
            nearest = _nearest(stack, len(members), batch, batch.visits * own)
            reference = torch.where(
                own[:, None], _log_policy(nearest, batch.features, batch.masks), reference
            )
        return KlPenalty(reference, strengths[batch.tasks])

    return penalty
