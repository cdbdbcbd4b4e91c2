"""Small operations on batches of episodes."""

import torch
from torch import Tensor

ILLEGAL = -1e6  # added to a logit, this makes the action's probability exactly 0
_BELOW_ONE = 0.999999  # keeps a rounded draw short of the total, past which there is no choice


def pick(tensor: Tensor, rows: Tensor | None) -> Tensor:
    """These rows, or all of them for None."""
    return tensor if rows is None else tensor.index_select(0, rows)


def scatter(values: Tensor, rows: Tensor | None, episodes: int) -> Tensor:
    """The inverse of `pick`, with zeros in the other episodes."""
    return values if rows is None else values.new_zeros(episodes).index_copy_(0, rows, values)


def draw(cumulative: Tensor, generator: torch.Generator) -> Tensor:
    """One index from each column of running totals, (choices, n). A choice of weight 0 is never drawn."""
    uniform = torch.rand(cumulative.shape[1], generator=generator, device=cumulative.device)
    return (cumulative <= uniform.mul_(_BELOW_ONE).mul_(cumulative[-1])).sum(0)


def signs(seats: Tensor) -> Tensor:
    """1 for the first seat and -1 for the second: the factor from player 1's reward to a side's."""
    return 1 - 2 * seats
