"""Numbering the merged states whose outcome depends on the policy, a turn at a time.

Everything is from the responder's side. A *deal* is the present prize and the prizes to come. A *position* is a
deal and both hands. A *state* is a position and a lead. A *bid* is a card's place in its hand, lowest first.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.games.native.open_goofspiel.rules import Rules
from counterplay_engine.kernel import Bools, Ints, kernel

Bytes = NDArray[np.int8]  # bids, leads and margins: 13 cards hold 91 points in all

_PAST_ANY_LEAD = 127


class Positions(NamedTuple):
    """One turn's positions, numbered in row-major order of (deal, own hand, other hand)."""

    hands: Ints  # (hands, bids): the cards
    hand_after: Ints  # (hands, bids): the next turn's hand
    hands_next_turn: int
    prizes: Ints  # (deals,)
    to_come: Bools  # (deals, cards)
    deals_after: Ints  # (deals, draws): the next turn's deals, all equally likely


class Leads(NamedTuple):
    """For each of a turn's positions, the run of leads that may be reached and are still undecided."""

    lowest: Bytes
    start: Ints  # (positions + 1,): the number of the state with the lowest lead
    # What the responder can add to its lead whatever the policy and the deck do, and the bid that does so.
    sure_gain: Bytes
    safest_bid: Bytes


class _Margins(NamedTuple):
    sure_gain: Bytes
    greatest_gain: Bytes  # with the help of the policy and the deck
    safest_bid: Bytes


@kernel
def payoff(final_lead: int, by_margin: bool) -> float:
    return final_lead / 2 if by_margin else float(np.sign(final_lead))


@kernel
def split(positions: Positions, position: int) -> tuple[int, int, int]:
    """The deal, the responder's hand and the policy's hand."""
    rest, other = divmod(position, len(positions.hands))
    deal, own = divmod(rest, len(positions.hands))
    return deal, own, other


@kernel
def new_moves(positions: Positions) -> Ints:
    """Room for what `list_moves` writes."""
    return np.empty((positions.hands.shape[1] ** 2 * positions.deals_after.shape[1], 4), np.int64)


@kernel
def list_moves(positions: Positions, position: int, moves: Ints) -> None:
    """A row for each way the turn can go: both bids, the change in the lead, and the next position."""
    hands, hand_after, count, prizes, _, deals_after = positions
    deal, own, other = split(positions, position)
    move = 0
    for bid in range(hands.shape[1]):
        for reply in range(hands.shape[1]):
            gain = np.sign(hands[own, bid] - hands[other, reply]) * (prizes[deal] + 1)
            for draw in range(deals_after.shape[1]):
                child = (deals_after[deal, draw] * count + hand_after[own, bid]) * count + hand_after[
                    other, reply
                ]
                moves[move, 0], moves[move, 1], moves[move, 2], moves[move, 3] = bid, reply, gain, child
                move += 1


@kernel
def _back_up_margins(positions: Positions, after: _Margins, margins: _Margins) -> None:
    moves, worst = new_moves(positions), np.empty(positions.hands.shape[1], np.int64)
    for position in range(margins.sure_gain.size):
        list_moves(positions, position, moves)
        worst[:], greatest = _PAST_ANY_LEAD, -_PAST_ANY_LEAD
        for move in range(len(moves)):
            bid, gain, child = moves[move, 0], moves[move, 2], moves[move, 3]
            worst[bid] = min(worst[bid], gain + after.sure_gain[child])
            greatest = max(greatest, gain + after.greatest_gain[child])
        margins.safest_bid[position] = worst.argmax()
        margins.sure_gain[position], margins.greatest_gain[position] = worst.max(), greatest


@kernel
def _spread_leads(positions: Positions, leads: Leads, lowest_after: Bytes, highest_after: Bytes) -> None:
    moves = new_moves(positions)
    for position in range(leads.lowest.size):
        count = leads.start[position + 1] - leads.start[position]
        if count == 0:
            continue
        list_moves(positions, position, moves)
        for move in range(len(moves)):
            lowest, child = leads.lowest[position] + moves[move, 2], moves[move, 3]
            lowest_after[child] = min(lowest_after[child], lowest)
            highest_after[child] = max(highest_after[child], lowest + count - 1)


def _positions(rules: Rules, turn: int) -> Positions:
    size, deck = rules.cards - turn, range(rules.cards)
    hands, deals = list(itertools.combinations(deck, size)), rules.deals(turn)
    next_hands = {frozenset(hand): i for i, hand in enumerate(itertools.combinations(deck, size - 1))}
    if turn + 1 < rules.turns:
        next_deals = {deal: i for i, deal in enumerate(rules.deals(turn + 1))}
        draws = [[(prize, to_come - {prize}) for prize in to_come] for _, to_come in deals]
        deals_after = [[next_deals[deal] for deal in drawn if deal in next_deals] for drawn in draws]
    else:
        deals_after = [[0]] * len(deals)  # the end of the game counts as one deal
    return Positions(
        np.array(hands),
        np.array([[next_hands[frozenset(hand) - {card}] for card in hand] for hand in hands]),
        len(next_hands),
        np.array([prize for prize, _ in deals]),
        np.array([[card in to_come for card in deck] for _, to_come in deals]),
        np.array(deals_after),
    )


def _undecided(lowest: Bytes, highest: Bytes, margins: _Margins, by_margin: bool) -> Leads:
    """Drops the leads at which the sure gain pays as much as the greatest."""
    if not by_margin:
        lowest, highest = np.maximum(lowest, -margins.greatest_gain), np.minimum(highest, -margins.sure_gain)
    counts = np.maximum(highest.astype(np.int64) - lowest + 1, 0)
    counts[margins.sure_gain == margins.greatest_gain] = 0
    return Leads(lowest, np.append(0, counts.cumsum()), margins.sure_gain, margins.safest_bid)


class MergedStates:
    """The same for either seat and for every policy. `leads` has one more entry, for the end of the game."""

    def __init__(self, rules: Rules, clock: Clock) -> None:
        self.rules = rules
        self.positions = [_positions(rules, turn) for turn in range(rules.turns)]
        sizes = [len(positions.prizes) * len(positions.hands) ** 2 for positions in self.positions]
        sizes.append(self.positions[-1].hands_next_turn ** 2)

        margins = [_Margins(*np.zeros((3, size), np.int8)) for size in sizes]
        for turn in reversed(range(rules.turns)):
            clock.expired(note="finding the decided states")
            _back_up_margins(self.positions[turn], margins[turn + 1], margins[turn])

        no_lead = np.zeros(sizes[0], np.int8)
        self.leads = [_undecided(no_lead, no_lead, margins[0], rules.by_margin)]
        for turn, positions in enumerate(self.positions):
            clock.expired(note="finding the reachable leads")
            lowest = np.full(sizes[turn + 1], _PAST_ANY_LEAD, np.int8)
            highest = -lowest
            _spread_leads(positions, self.leads[turn], lowest, highest)
            self.leads.append(_undecided(lowest, highest, margins[turn + 1], rules.by_margin))
        self.counts = [int(leads.start[-1]) for leads in self.leads]
