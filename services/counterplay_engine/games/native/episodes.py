"""Episodes of a game in which one player acts at a time, and sees its information-state tensor."""

import abc
import copy
from collections.abc import Sequence

import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Episodes, Simulator, Turn
from counterplay_engine.games.simulators.tensors import ILLEGAL, pick, signs


class SequentialEpisodes(Episodes):
    """Player 1 acts first, and nothing is left to chance after the start."""

    def __init__(
        self, simulator: Simulator, longest: int, seats: Tensor, seen: Tensor, hidden: Tensor
    ) -> None:
        self._compacts, self._steps_left, self._seats = simulator.compacts, longest, seats
        self.seen = seen  # (episodes, seats, features)
        self.hidden = hidden  # (episodes, n): whatever else the rules keep
        self.mover = torch.zeros_like(seats)
        self._over = torch.zeros_like(seats, dtype=torch.bool)
        self._rewards: Tensor | None = None

    @abc.abstractmethod
    def legal(self, features: Tensor) -> Tensor:
        """(episodes, actions), from the movers' features."""

    @abc.abstractmethod
    def play(self, actions: Tensor, playing: Tensor) -> tuple[Tensor, Tensor]:
        """Make the movers' moves where `playing`. Returns whether each ends its game, and what the mover wins."""

    def rows_of(self, seats: Tensor) -> Tensor:
        """Each episode's row for one of its seats, in a tensor of shape (episodes × seats, ...)."""
        return 2 * torch.arange(len(seats), device=seats.device) + seats

    def _seen_by(self, seats: Tensor) -> Tensor:
        return pick(self.seen.flatten(0, 1), self.rows_of(seats))

    def turns(self) -> Sequence[Turn]:
        if self._steps_left == 0 or (self._compacts and self._over.all()):
            return ()
        features = self._seen_by(self.mover)
        masks = (~self.legal(features)).float().mul_(ILLEGAL)
        playing, first_side = ~self._over, self.mover == self._seats
        return [Turn(playing & active, None, features, masks) for active in (first_side, ~first_side)]

    def step(self, actions: Sequence[Tensor]) -> None:
        playing, side = ~self._over, self.mover ^ self._seats
        ended, winnings = self.play(torch.where(side == 0, actions[0], actions[1]), playing)
        self._rewards = (winnings * signs(side) * (ended & playing)).float()
        self._over, self._steps_left = self._over | ended, self._steps_left - 1

    def rewards(self) -> Tensor | None:
        return self._rewards

    def over(self) -> Tensor:
        return self._over

    def copy(self, rows: Tensor) -> Episodes:
        branch = copy.copy(self)
        branch.seen, branch.hidden, branch.mover = self.seen[rows], self.hidden[rows], self.mover[rows]
        branch._seats, branch._over, branch._rewards = self._seats[rows], self._over[rows], None
        return branch

    def full_features(self) -> Tensor:
        """What the two players know, together, is the whole state."""
        flags = torch.stack([self._seats, self.mover ^ self._seats], 1).float()
        return torch.cat([self._seen_by(self._seats), self._seen_by(1 - self._seats), flags], 1)
