"""Asking a batched policy about merged states."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from counterplay_engine.errors import InputError
from counterplay_engine.games.native.open_goofspiel.states import Bytes, Leads, Positions, split
from counterplay_engine.games.tabulation import Probabilities
from counterplay_engine.kernel import Bools, Ints, kernel

Singles = NDArray[np.float32]

SKIPPED = -1  # in a table of bids, a state that play does not reach

_ROWS_AT_ONCE = 2048  # a small network's activations then stay in the processor's cache
_STATES_PER_SCAN = 1 << 20  # keeps the lists of states to a few megabytes
_ROUNDING = 0.01  # of a row's sum, which allows for half precision
_ALL_VALID = -1


class Batch(NamedTuple):
    """Some of one turn's states, a row for each."""

    states: Ints
    positions: Ints
    leads: Ints
    runs: Ints  # (runs, 2): the first row and the end of each run of rows that share a position, and so its moves


class Columns(NamedTuple):
    """Where each part of the simulator's features begins. The present prize comes first."""

    to_come: int
    worth: int
    lead: int
    own_hand: int
    other_hand: int
    end: int

    @classmethod
    def of(cls, cards: int) -> "Columns":
        return cls(*np.cumsum([cards, cards, 1, 1, cards, cards]).tolist())


def batches(leads: Leads, bids: Bytes) -> Iterator[Batch]:
    """The states that are not skipped, in order."""
    for first in range(0, bids.size, _STATES_PER_SCAN):
        reached = first + np.flatnonzero(bids[first : first + _STATES_PER_SCAN] != SKIPPED)
        for row in range(0, reached.size, _ROWS_AT_ONCE):
            states = reached[row : row + _ROWS_AT_ONCE]
            positions = leads.start.searchsorted(states, side="right") - 1
            lead = leads.lowest[positions] + states - leads.start[positions]
            edges = np.concatenate([[0], np.flatnonzero(np.diff(positions)) + 1, [states.size]])
            yield Batch(states, positions, lead, np.column_stack([edges[:-1], edges[1:]]))


@kernel
def _observe(positions: Positions, batch: Batch, columns: Columns, features: Singles, legal: Bools) -> None:
    """Writes what the policy sees. Its own hand is the responder's other one, and its lead the opposite."""
    hands, cards = positions.hands, legal.shape[1]
    for first, last in batch.runs:
        deal, responder_hand, policy_hand = split(positions, batch.positions[first])
        for row in range(first, last):
            features[row, positions.prizes[deal]] = 1.0
            for card in range(cards):
                features[row, columns.to_come + card] = positions.to_come[deal, card]
            features[row, columns.worth] = (positions.prizes[deal] + 1) / cards
            features[row, columns.lead] = -batch.leads[row] / cards
            for bid in range(hands.shape[1]):
                features[row, columns.own_hand + hands[policy_hand, bid]] = 1.0
                features[row, columns.other_hand + hands[responder_hand, bid]] = 1.0
                legal[row, hands[policy_hand, bid]] = True


@kernel
def _by_bid(answers: Singles, legal: Bools, replies: Singles) -> int:
    """Normalises the legal cards' probabilities. Returns the first row that is not a distribution, if any."""
    for row in range(len(answers)):
        total, stray, bid = 0.0, 0.0, 0
        for card in range(answers.shape[1]):
            if not answers[row, card] >= 0.0:
                return row
            if legal[row, card]:
                replies[row, bid] = answers[row, card]
                total += answers[row, card]
                bid += 1
            else:
                stray += answers[row, card]
        if not (abs(total - 1.0) <= _ROUNDING and stray <= _ROUNDING):
            return row
        for bid in range(replies.shape[1]):
            replies[row, bid] /= total
    return _ALL_VALID


def ask(policy: Probabilities, seat: int, positions: Positions, batch: Batch) -> Singles:
    """The probability of each bid of the policy, which plays in `seat`: (rows, bids)."""
    rows, cards = batch.states.size, positions.to_come.shape[1]
    columns = Columns.of(cards)
    features, legal = np.zeros((rows, columns.end), np.float32), np.zeros((rows, cards), np.bool_)
    _observe(positions, batch, columns, features, legal)
    with torch.no_grad():
        given = policy(torch.from_numpy(features), torch.from_numpy(legal.copy()), seat)
    if given.shape != legal.shape:
        raise InputError(
            f"the policy gave probabilities of shape {tuple(given.shape)}, and not {legal.shape}"
        )
    answers = given.detach().to("cpu", torch.float32).contiguous().numpy()
    replies = np.empty((rows, positions.hands.shape[1]), np.float32)
    if (row := _by_bid(answers, legal, replies)) != _ALL_VALID:
        raise InputError(
            f"as player {seat + 1}, the policy gave {answers[row].astype(float).round(4).tolist()}; give a "
            f"distribution over the cards in its hand, which were the actions {np.flatnonzero(legal[row]).tolist()}"
        )
    return replies
