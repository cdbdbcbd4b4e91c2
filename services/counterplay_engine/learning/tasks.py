"""The responses that one network learns at once, and the conditions that tell them apart."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.kernel import Floats

_CODE_SIZE = 16
_CODES = 4096  # more than any population has members, or any phase has tasks
CONDITIONS = _CODE_SIZE + _CODE_SIZE + 1  # the opposing mixture, the slot with the seat, and the diversity
_SLOT_SCALE, _DIVERSITY_SCALE = 0.5, 10.0  # these bring all three parts to about one size


class Task(NamedTuple):
    """One response to learn."""

    seat: int
    mixture: Floats  # over the opponents, who sit in the other seat
    slot: int = 0  # tells apart the tasks whose mixtures are alike
    share: float = 1.0  # of the episodes, relative to the other tasks
    diversity: float = 0.0


@functools.cache
def _codes() -> Floats:
    """Fixed random codes for members and slots, which give a condition the same length for any population."""
    return np.random.default_rng(0).choice([-1.0, 1.0], (2, _CODES, _CODE_SIZE))


def conditions_of(tasks: Sequence[Task], device: torch.device) -> Tensor:
    """(tasks, CONDITIONS)."""
    members, slots = _codes()
    rows = [
        [
            *task.mixture @ members[: task.mixture.size],
            *_SLOT_SCALE * slots[2 * task.slot + task.seat],
            _DIVERSITY_SCALE * task.diversity,
        ]
        for task in tasks
    ]
    return torch.tensor(rows, dtype=torch.float32, device=device)
