"""What a policy is. Torch is loaded only when one is asked about a batch."""

import abc
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from counterplay_engine.clock import Clock
from counterplay_engine.games.game import Game
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.tabulation import Tabulation

if TYPE_CHECKING:
    import torch
    from torch import Tensor


class Observations(NamedTuple):
    """A batch of n decisions of one seat. A policy finds here at least the form that it `reads`."""

    features: "Tensor"  # (n, features), in the game's own encoding
    keys: "Tensor | None" = None  # (n,): the information sets' numbers, with player 1's before player 2's
    states: Sequence[Any] = ()  # OpenSpiel's
    earlier: "Sequence[Decision] | None" = None  # the seat's past decisions in the same episodes, if known


class Decision(NamedTuple):
    observations: Observations
    legal: "Tensor"
    actions: "Tensor"  # (n,)


class Policy(abc.ABC):
    """A way of playing both seats. A new kind needs only `probabilities`; the rest are short cuts."""

    reads = Reads.FEATURES

    @abc.abstractmethod
    def probabilities(self, observations: Observations, legal: "Tensor", seat: int) -> "Tensor":
        """(n, actions), and 0 wherever the boolean `legal`, of the same shape, is false."""

    @property
    def ignores_seat(self) -> bool:
        """Whether it is known to answer alike in both seats. A symmetric game then needs one judged."""
        return False

    def components(self, seat: int) -> "list[tuple[float, Policy]]":
        """The policies of which it draws one at the start of an episode, with their chances."""
        return [(1.0, self)]

    def on(self, device: "torch.device") -> "Policy":
        """The same policy, ready for observations on this device."""
        return self

    def tabulate(
        self, game: Game, device: "torch.device | None" = None, clock: Clock | None = None
    ) -> Tabulation:
        """Its policy vectors, in a game with a sequence form."""
        import torch

        device = device or torch.device("cpu")
        policy = self.on(device)

        def answer(features: "Tensor", legal: "Tensor", seat: int) -> "Tensor":
            return policy.probabilities(Observations(features), legal, seat)

        return game.tabulate(answer, device, clock)
