"""What a simulator is: many episodes at once, as tensors on the training device.

An episode has two sides. Side 0 sits in the seat that the caller gives it, and side 1 in the other.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from counterplay_engine.training.neural.simulators.encoding import Encoding

ILLEGAL = -1e6  # added to a logit, this makes the action's probability exactly 0


class View(NamedTuple):
    """What one side sees in each episode. A tree gives `keys`, and any other simulator the rest."""

    active: Tensor | None  # (episodes,): whether the side is to act; None if it is in all
    keys: Tensor | None = None  # (episodes,): rows of the simulator's table of information sets
    features: Tensor | None = None  # (episodes, features)
    masks: Tensor | None = None  # (episodes, actions): 0 or ILLEGAL
    states: Sequence[Any] = ()  # OpenSpiel's own, if the simulator plays through them


class Episodes(Protocol):
    def views(self) -> Sequence[View]:
        """Each side's view, or nothing once all the episodes are over."""

    def step(self, actions: Sequence[Tensor]) -> None:
        """Each side's action in each episode. Those of a side that is not to act are ignored."""

    def returns(self) -> Tensor:
        """Normalised, to side 0."""


class Simulator:
    symmetric = False  # whether the game looks the same from both seats, so that one network plays both
    in_step = False  # whether both sides act at every turn, and all episodes end together
    group = 16  # neighbouring episodes that share an opponent, whose network then runs on them together
    batch = 2048  # episodes in one round of PPO

    def __init__(self, encoding: Encoding, actions: int, device: torch.device) -> None:
        self.encoding, self.actions, self.device = encoding, actions, device
        # Dropping finished episodes pays on a CPU. Elsewhere it would make the host wait at every step.
        self.compacts = device.type == "cpu"
        # In bfloat16 a learner's products take a quarter of the time, but each new shape compiles a kernel.
        halves = self.in_step and self.compacts and torch.cpu.get_capabilities().get("avx512_bf16")
        self.precision = torch.bfloat16 if halves else torch.float32

    @property
    def seats(self) -> tuple[int, ...]:
        """Those that need a policy of their own."""
        return (0,) if self.symmetric else (0, 1)

    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        raise NotImplementedError

    def live(self, view: View) -> Tensor | None:
        """The episodes worth computing for, or None for all."""
        return view.active.nonzero()[:, 0] if self.compacts and view.active is not None else None

    def observe(self, view: View, rows: Tensor | None) -> tuple[Tensor, Tensor]:
        """The features and masks of these episodes."""
        assert view.features is not None
        assert view.masks is not None
        return pick(view.features, rows), pick(view.masks, rows)


def pick(tensor: Tensor, rows: Tensor | None) -> Tensor:
    return tensor if rows is None else tensor.index_select(0, rows)


def draw(cumulative: Tensor, generator: torch.Generator) -> Tensor:
    """One index from each column of running totals, (choices, n). A choice of weight 0 is never drawn."""
    uniform = torch.rand(cumulative.shape[1], generator=generator, device=cumulative.device)
    return (cumulative <= uniform.mul_(0.999999).mul_(cumulative[-1])).sum(0)
