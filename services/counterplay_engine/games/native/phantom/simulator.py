"""Phantom games in tensors."""

import torch
from torch import Tensor

from counterplay_engine.games.native.episodes import SequentialEpisodes
from counterplay_engine.games.native.phantom.rules import UNTRIED, Rules
from counterplay_engine.games.simulators.base import Episodes, Simulator
from counterplay_engine.games.simulators.encoding import INFORMATION_STATE, Encoding
from counterplay_engine.games.units import Units

_STONES, _TRIES = range(2)  # what an episode keeps of each seat: a mask of cells, and a count


class PhantomSimulator(Simulator):
    pays_only_at_end = True

    def __init__(self, rules: Rules, units: Units, device: torch.device) -> None:
        super().__init__(Encoding(rules.features, (INFORMATION_STATE,)), rules.cells, units, device)
        self.rules = rules
        self.wins = torch.from_numpy(rules.wins).to(device)
        self.mark_features = torch.from_numpy(rules.mark_features).to(device)

    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        return _Episodes(self, seats)


class _Episodes(SequentialEpisodes):
    def __init__(self, game: PhantomSimulator, seats: Tensor) -> None:
        self._game, rules = game, game.rules
        seen = torch.zeros(len(seats), 2, rules.features, device=game.device)
        seen.index_fill_(2, game.mark_features[UNTRIED], 1.0)
        # At the longest, both players try every cell but the last one filled.
        super().__init__(game, 2 * rules.cells - 1, seats, seen, seats.new_zeros(len(seats), 2, 2))

    def legal(self, features: Tensor) -> Tensor:
        return features.index_select(1, self._game.mark_features[UNTRIED]) > 0

    def play(self, actions: Tensor, playing: Tensor) -> tuple[Tensor, Tensor]:
        game, rules, mover = self._game, self._game.rules, self.mover
        own, kept = self.rows_of(mover), self.hidden.view(-1, 2)
        opposing_stones = kept[self.rows_of(1 - mover), _STONES]
        missed = opposing_stones >> actions & 1
        stones, tries = kept[own, _STONES] | (playing * (1 - missed)) << actions, kept[own, _TRIES]
        kept[own] = torch.stack([stones, tries + playing], 1)

        # A finished episode adds zeros, but its place in the record of tries must still exist.
        this_try = rules.board_features + tries.clamp(max=rules.cells - 1) * rules.cells + actions
        seen, row_start, gain = self.seen.view(-1), own * rules.features, playing.float()
        seen.index_add_(0, row_start + game.mark_features[UNTRIED, actions], -gain)
        seen.index_add_(0, row_start + game.mark_features[mover ^ missed, actions], gain)
        seen.index_add_(0, row_start + this_try, gain)

        won = game.wins[mover, stones]
        self.mover = mover ^ (playing if rules.abrupt else playing & (missed == 0))
        return won | (stones | opposing_stones == (1 << rules.cells) - 1), won.long()
