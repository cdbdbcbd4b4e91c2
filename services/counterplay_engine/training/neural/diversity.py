"""The diversity bonus of PSD-PSRO: KL divergence from the population, measured at its nearest member."""

from collections.abc import Sequence

import torch

from counterplay_engine.training.neural.experience import Batch
from counterplay_engine.training.neural.network import Member, Weights, logits, stacked
from counterplay_engine.training.neural.ppo import Pull, Regulariser
from counterplay_engine.training.neural.responses import Task

_SAMPLE = 256
_LOWEST_LOG = -5.0  # without a floor, an action that a member never takes would earn an unbounded bonus


def repulsion(members: Sequence[Member], tasks: Sequence[Task]) -> Regulariser:
    stacks = {seat: stacked([member[seat] for member in members]) for seat in {task.seat for task in tasks}}
    device = members[0][0].w1.device
    seats = torch.tensor([task.seat for task in tasks], device=device)
    strengths = torch.tensor([-float(task.diversity) for task in tasks], device=device)

    def log_policy(weights: Weights, features: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        return (logits(weights, features) + masks).log_softmax(-1).clamp(min=_LOWEST_LOG)

    def pull(batch: Batch) -> Pull:
        reference, sample = torch.zeros_like(batch.masks), slice(None, None, len(batch.tasks) // _SAMPLE + 1)
        for seat, stack in stacks.items():
            own = seats[batch.tasks] == seat
            theirs = log_policy(
                stack, batch.features[sample].expand(len(members), -1, -1), batch.masks[sample]
            )
            likeness = (theirs * batch.log_policy[sample].exp()).sum(2) @ (batch.visits * own)[sample]
            nearest = Weights(*(part.index_select(0, likeness.argmax()[None])[0] for part in stack))
            reference = torch.where(own[:, None], log_policy(nearest, batch.features, batch.masks), reference)
        return Pull(reference, strengths[batch.tasks])

    return pull
