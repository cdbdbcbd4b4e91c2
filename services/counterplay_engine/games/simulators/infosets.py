"""A compiled tree's information sets as one table: player 1's, then player 2's."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from counterplay_engine.errors import LimitError
from counterplay_engine.games.sequence_form.forbidden import safe_sequences
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.simulators.encoding import Encoding
from counterplay_engine.games.simulators.tensors import ILLEGAL
from counterplay_engine.games.tabulation import Probabilities, Tabulation, policy_vector, state_after

CODE_SIZE = 64  # the features of a game that has no tensors
MAX_NUMBERS = 1 << 30
_ROWS_AT_ONCE = 8192


def _features(infosets: Sequence[Sequence[Infoset]], rules: Any, encoding: Encoding) -> NDArray[np.float32]:
    count = sum(map(len, infosets))
    if not encoding.tensors:  # with no tensor to read, each set is told apart by a fixed random code
        return np.random.default_rng(0).choice(np.array([-0.5, 0.5], np.float32), (count, CODE_SIZE))
    features = np.empty((count, encoding.features), np.float32)
    for seat in SEATS:
        for row, infoset in enumerate(infosets[seat], seat * len(infosets[0])):
            features[row] = encoding.read(state_after(rules, infoset.history), seat)
    return features


def _unforbidden(form: SequenceForm) -> NDArray[np.bool_]:
    """For each entry of the two policy vectors, whether a network may play it.

    A softmax gives every move some chance, and any chance of a huge penalty outweighs the game. So networks are
    not offered such moves, in a game where they are only ever played through this table.
    """
    policies = [form.treeplexes[seat].policy(safe_sequences(form, seat).astype(float)) for seat in SEATS]
    return np.concatenate(policies) > 0


class InfosetTable:
    def __init__(
        self,
        form: SequenceForm,
        infosets: Sequence[Sequence[Infoset]],
        rules: Any,
        encoding: Encoding,
        device: torch.device,
    ) -> None:
        """`rules` is the OpenSpiel game, or None for a game from a file."""
        self.encoding, self.device, self._treeplexes = encoding, device, form.treeplexes
        widths = np.concatenate([treeplex.widths for treeplex in form.treeplexes])
        self.first_count, count = len(infosets[0]), len(widths)
        self.actions: int = rules.num_distinct_actions() if rules else int(widths.max(initial=1))
        if count * (encoding.features + self.actions) > MAX_NUMBERS:
            raise LimitError(
                f"{count:,} information sets are too many to tabulate a network; use the exact oracle"
            )
        actions = [a for seat in infosets for i in seat for a in i.actions or range(len(i.labels))]
        # The row and column in the table of each entry of the two policy vectors.
        self._places = np.repeat(np.arange(count), widths), np.array(actions, np.int64)
        masks = np.full((count, self.actions), ILLEGAL, np.float32)
        masks[self._places] = 0.0
        # (information sets, actions): each legal action's position among the legal ones.
        self.positions = torch.from_numpy((masks == 0).cumsum(1, dtype=np.int32) - 1).to(device)
        if not encoding.tensors and form.payoffs.has_outliers:
            masks[self._places] = np.where(_unforbidden(form), 0.0, ILLEGAL)
        self.masks = torch.from_numpy(masks).to(device)
        self.features = torch.from_numpy(_features(infosets, rules, encoding)).to(device)

    def __len__(self) -> int:
        return len(self.masks)

    def evaluate(self, answer: Callable[[Tensor, Tensor, Tensor, int], Tensor]) -> Tensor:
        """(information sets, actions), from a function of some sets' features, keys, legal actions and seat."""
        table = torch.zeros_like(self.masks)
        for seat, (first, end) in enumerate(((0, self.first_count), (self.first_count, len(self)))):
            for start in range(first, end, _ROWS_AT_ONCE):
                rows = slice(start, min(start + _ROWS_AT_ONCE, end))
                keys = torch.arange(rows.start, rows.stop, device=table.device)
                table[rows] = answer(self.features[rows], keys, self.masks[rows] == 0, seat)
        return table

    def lay_out(self, policies: Profile) -> Tensor:
        """Policy vectors as a table, (information sets, actions)."""
        table = np.zeros(self.masks.shape, np.float32)
        table[self._places] = np.concatenate(policies)
        return torch.from_numpy(table).to(self.device)

    def tabulate(self, probabilities: Probabilities) -> Tabulation:
        table = self.evaluate(lambda features, _, legal, seat: probabilities(features, legal, seat))
        entries = table.cpu().numpy()[self._places]
        first, second = self._treeplexes
        split = first.sequences - 1
        return Tabulation((policy_vector(first, entries[:split]), policy_vector(second, entries[split:])))
