"""A compiled tree's information sets as one table: player 1's, then player 2's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.errors import LimitError
from counterplay_engine.games import openspiel_rules
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.training.neural.network import Weights, logits
from counterplay_engine.training.neural.simulators.base import ILLEGAL
from counterplay_engine.training.neural.simulators.encoding import Encoding

CODE_SIZE = 64
MAX_NUMBERS = 1 << 30
_ROWS_AT_ONCE = 8192


def _state_after(game: Any, history: Sequence[int]) -> Any:
    state, at = game.new_initial_state(), 0
    while at < len(history):
        if state.is_simultaneous_node():
            state.apply_actions(history[at : at + 2])
            at += 2
        else:
            state.apply_action(history[at])
            at += 1
    return state


class InfosetTable:
    def __init__(self, game: TreeGame, encoding: Encoding, device: torch.device) -> None:
        seats = game.infosets()
        count, rules = sum(map(len, seats)), openspiel_rules.load(game.name) if game.openspiel else None
        self.actions = rules.num_distinct_actions() if rules else max(len(i.labels) for s in seats for i in s)
        if count * (encoding.features + self.actions) > MAX_NUMBERS:
            raise LimitError(
                f"{game.name} has too many information sets to tabulate a network; use the exact oracle"
            )
        if rules and encoding.tensors:
            features, rows = np.empty((count, encoding.features), np.float32), iter(range(count))
            for seat in SEATS:
                for infoset in seats[seat]:
                    features[next(rows)] = encoding.read(_state_after(rules, infoset.history), seat)
        else:  # with no tensor to read, each set is told apart by a fixed random code
            features = np.random.default_rng(0).choice(np.array([-0.5, 0.5], np.float32), (count, CODE_SIZE))
        widths = np.concatenate([treeplex.widths for treeplex in game.form.treeplexes])
        actions = [a for seat in seats for i in seat for a in i.actions or range(len(i.labels))]
        masks = np.full((count, self.actions), ILLEGAL, np.float32)
        # The place in the table of each entry of the two policy vectors.
        self._places = np.repeat(np.arange(count), widths), np.array(actions, np.int64)
        masks[self._places] = 0.0
        self.features, self.masks = torch.from_numpy(features).to(device), torch.from_numpy(masks).to(device)
        self.first_count, self._treeplexes = len(seats[0]), game.form.treeplexes

    def probabilities(self, member: Sequence[Weights]) -> Tensor:
        """(information sets, actions), from each seat's network."""
        parts = []
        for weights, rows in zip(
            member, (slice(self.first_count), slice(self.first_count, None)), strict=True
        ):
            blocks = zip(
                self.features[rows].split(_ROWS_AT_ONCE), self.masks[rows].split(_ROWS_AT_ONCE), strict=True
            )
            parts += [(logits(weights, features) + masks).softmax(1) for features, masks in blocks]
        return torch.cat(parts)

    def spread(self, policies: Profile) -> Tensor:
        """Policy vectors, laid out as `probabilities` is."""
        table = np.zeros(self.masks.shape, np.float32)
        table[self._places] = np.concatenate(policies)
        return torch.from_numpy(table).to(self.masks.device)

    def policies(self, member: Sequence[Weights]) -> Profile:
        flat = self.probabilities(member).cpu().numpy()[self._places].astype(float)
        flat[flat < 1e-9] = 0.0
        first, second = self._treeplexes
        # Normalised again, as single precision is too coarse for exact payoffs.
        split = first.sequences - 1
        return first.policy(np.append(1.0, flat[:split])), second.policy(np.append(1.0, flat[split:]))
