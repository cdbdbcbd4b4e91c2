"""Liar's Dice in tensors, for any numbers of dice and faces."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from counterplay_engine.games.native.episodes import SequentialEpisodes
from counterplay_engine.games.native.liars_dice.rules import Rules
from counterplay_engine.games.simulators.base import Episodes, Simulator
from counterplay_engine.games.simulators.encoding import INFORMATION_STATE, Encoding
from counterplay_engine.games.units import Units


class LiarsDiceSimulator(Simulator):
    pays_only_at_end = True

    def __init__(self, rules: Rules, units: Units, device: torch.device) -> None:
        super().__init__(Encoding(rules.features, (INFORMATION_STATE,)), rules.bids + 1, units, device)
        self.rules = rules
        self.quantities, self.faces = torch.from_numpy(rules.claims).to(device).T

    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        rules = self.rules
        rolls = torch.randint(
            rules.faces, (len(seats), 2, rules.dice), generator=generator, device=self.device
        )
        return _Episodes(self, seats, one_hot(rolls.sort(2).values, rules.faces))


class _Episodes(SequentialEpisodes):
    """What is `hidden` is whether each bid is true, (episodes, bids)."""

    def __init__(self, game: LiarsDiceSimulator, seats: Tensor, dice: Tensor) -> None:
        """`dice` is one-hot: (episodes, seats, dice, faces)."""
        rules = self._rules = game.rules
        self._actions = torch.arange(game.actions, device=game.device)
        seen = torch.zeros(len(seats), 2, rules.features, device=game.device)
        seen[:, :, :2] = torch.eye(2, device=game.device)
        seen[:, :, 2 : rules.first_bid_feature] = dice.flatten(2)
        matches = dice.sum((1, 2))
        matches[:, :-1] += matches[:, -1:].clone()  # the highest face is wild
        super().__init__(game, rules.bids + 1, seats, seen, matches[:, game.faces] >= game.quantities)

    def _lowest_allowed(self, features: Tensor) -> Tensor:
        """(episodes, 1): the action after the highest one made."""
        made = features[:, self._rules.first_bid_feature :]
        return (made * (self._actions + 1)).amax(1, keepdim=True).long()

    def legal(self, features: Tensor) -> Tensor:
        lowest = self._lowest_allowed(features)
        return (self._actions >= lowest) & ((self._actions < self._rules.bids) | (lowest > 0))

    def play(self, actions: Tensor, playing: Tensor) -> tuple[Tensor, Tensor]:
        last_bid = (self._lowest_allowed(self.seen[:, 0]) - 1).clamp_(0, self._rules.bids - 1)
        caller_wins = torch.where(self.hidden.gather(1, last_bid)[:, 0], -1, 1)
        flags = (self._rules.first_bid_feature + actions)[:, None, None].expand(-1, 2, 1)
        self.seen.scatter_add_(2, flags, playing.float()[:, None, None].expand(-1, 2, 1))
        self.mover = self.mover ^ playing
        return actions == self._rules.bids, caller_wins
