"""A pure strategy over merged states, which plays as a batched policy."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from counterplay_engine.games.native.open_goofspiel.queries import SKIPPED, Columns
from counterplay_engine.games.native.open_goofspiel.states import Bytes, MergedStates
from counterplay_engine.kernel import Bools, Ints


def _find_rows(table: Bools, rows: Bools) -> Ints:
    """The place in `table` of each of `rows`."""
    bits = 1 << np.arange(table.shape[1])
    keys = table @ bits
    order = keys.argsort()
    places: Ints = order[keys.searchsorted(rows @ bits, sorter=order)]
    return places


class Responder:
    """A `Probabilities` for either seat. It holds a byte for each undecided state."""

    def __init__(self, states: MergedStates, bids: list[Bytes]) -> None:
        self._states, self._bids = states, bids

    def bids(self, turn: int, positions: Ints, leads: Ints) -> Bytes:
        """The table's bids. In states that are decided or were skipped, the bid with the best worst case."""
        known = self._states.leads[turn]
        states = known.start[positions] + leads - known.lowest[positions]
        listed = (known.start[positions] <= states) & (states < known.start[positions + 1])
        bids = np.full(positions.size, SKIPPED, np.int8)
        bids[listed] = self._bids[turn][states[listed]]
        return np.where(bids == SKIPPED, known.safest_bid[positions], bids)

    def __call__(self, features: Tensor, legal: Tensor, seat: int) -> Tensor:
        cards, seen = self._states.rules.cards, features.cpu().numpy()
        turns = cards - legal.sum(1).cpu().numpy()
        chosen = np.zeros((len(seen), cards), np.float32)
        for turn in np.unique(turns).tolist():
            rows = np.flatnonzero(turns == turn)
            chosen[rows, self._cards(turn, seen[rows])] = 1.0
        return torch.from_numpy(chosen).to(features.device)

    def _cards(self, turn: int, features: NDArray[np.float32]) -> Ints:
        cards, positions = self._states.rules.cards, self._states.positions[turn]
        columns, one_hot, present = Columns.of(cards), np.eye(cards, dtype=np.bool_), features > 0.5
        deals = np.hstack([one_hot[positions.prizes], positions.to_come])
        hands = one_hot[positions.hands].max(1)  # (hands, cards)
        deal = _find_rows(deals, present[:, : columns.worth])
        own = _find_rows(hands, present[:, columns.own_hand : columns.other_hand])
        other = _find_rows(hands, present[:, columns.other_hand :])
        position = (deal * len(hands) + own) * len(hands) + other
        leads = np.rint(features[:, columns.lead] * cards).astype(np.int64)
        return positions.hands[own, self.bids(turn, position, leads)]
