"""What a simulator is: many episodes at once, as tensors on one device.

An episode has two sides. Side 0 sits in the seat that the caller gives it, and side 1 in the other. A caller
repeats `turns`, `step` and `rewards` until there are no more turns.
"""

import abc
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

from counterplay_engine.errors import InputError
from counterplay_engine.games.simulators.encoding import Encoding, Reads
from counterplay_engine.games.simulators.tensors import pick
from counterplay_engine.games.units import Units

if TYPE_CHECKING:
    from counterplay_engine.games.simulators.infosets import InfosetTable


class Turn(NamedTuple):
    """What one side faces in each episode. A tree gives `keys`, and any other simulator features and masks."""

    active: Tensor | None  # (episodes,): whether the side is to act; None if it is in all
    keys: Tensor | None = None  # (episodes,): rows of the simulator's table of information sets
    features: Tensor | None = None  # (episodes, features)
    masks: Tensor | None = None  # (episodes, actions): 0 for a legal action, and ILLEGAL otherwise
    states: Sequence[Any] = ()  # OpenSpiel's own, if the simulator plays through them


class Episodes(abc.ABC):
    """Episodes in progress. Chance moves within `Simulator.start` and `step`, which no other method does."""

    @abc.abstractmethod
    def turns(self) -> Sequence[Turn]:
        """Each side's turn, or nothing once all the episodes are over."""

    @abc.abstractmethod
    def step(self, actions: Sequence[Tensor]) -> None:
        """Play each side's action, (episodes,). That of a side that is not to act is ignored."""

    @abc.abstractmethod
    def rewards(self) -> Tensor | None:
        """What the last step paid or, before the first, what the start did; None if that is nothing at all.

        It is (episodes,), in the game's units: player 1's reward, negated where side 0 is in the second seat.
        """

    @abc.abstractmethod
    def over(self) -> Tensor:
        """(episodes,): whether each has ended."""

    def copy(self, rows: Tensor) -> "Episodes":
        """Branching: new episodes in the states of these, which may repeat. Each meets its own future chance.

        The copies have no rewards until they step.
        """
        raise InputError("this game's simulator cannot branch")

    def full_features(self) -> Tensor:
        """Branching: (episodes, n), the whole state with its hidden parts, from side 0's point of view."""
        raise InputError("this game's simulator cannot branch")


def _has_fast_bfloat16() -> bool:
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    if capabilities := getattr(torch.cpu, "get_capabilities", None):
        return bool(capabilities().get("avx512_bf16"))
    is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", None)  # all that an older PyTorch has
    return bool(is_supported and is_supported())


class Simulator(abc.ABC):
    symmetric = False  # whether the game looks the same from both seats, so that one network plays both
    in_step = False  # whether both sides act at every turn, and all episodes end together
    pays_only_at_end = (
        False  # whether no episode is paid before its last decision, which saves a learner work
    )
    gives = frozenset({Reads.FEATURES})
    group = 16  # neighbouring episodes that share an opponent, whose network then runs on them together
    batch = 2048  # episodes in one round of PPO
    table: "InfosetTable | None" = None  # what a turn's keys point into, if it has any

    def __init__(self, encoding: Encoding, actions: int, units: Units, device: torch.device) -> None:
        self.encoding, self.actions, self.units, self.device = encoding, actions, units, device
        # Dropping finished episodes pays on a CPU. Elsewhere it would make the host wait at every step.
        self.compacts = device.type == "cpu"
        # In bfloat16 a learner's products take a quarter of the time, but each new shape compiles a kernel.
        few_shapes = self.in_step and self.compacts
        self.precision = torch.bfloat16 if few_shapes and _has_fast_bfloat16() else torch.float32

    @property
    def seats(self) -> tuple[int, ...]:
        """Those that need a policy of their own."""
        return (0,) if self.symmetric else (0, 1)

    @abc.abstractmethod
    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        """New episodes, with side 0 in these seats, (episodes,). All their chance comes from `generator`."""

    def live(self, turn: Turn) -> Tensor | None:
        """The episodes worth computing for, or None for all."""
        return turn.active.nonzero()[:, 0] if self.compacts and turn.active is not None else None

    def observe(self, turn: Turn, rows: Tensor | None) -> tuple[Tensor, Tensor]:
        """The features and masks of these episodes."""
        assert turn.features is not None
        assert turn.masks is not None
        return pick(turn.features, rows), pick(turn.masks, rows)
