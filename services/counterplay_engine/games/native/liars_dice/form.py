"""The sequence form of Liar's Dice.

The bids so far are a bit mask, and the seat to act is the parity of their number. Given the seat, the lowest
bit therefore follows from the others, and `bids >> 1` numbers that seat's public states with no gaps.
Information sets go by public state, and then by hand.
"""

import numpy as np

from counterplay_engine.games.native.liars_dice.rules import Rules
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.payoffs import PayoffOperator
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats, Indices, Ints, kernel


def bids_at(seat: int, public_states: Ints) -> Ints:
    lowest_bit: Ints = (np.bitwise_count(public_states) + seat) % 2
    return public_states << 1 | lowest_bit


def levels(rules: Rules) -> Ints:
    """Bounds between the sets whose highest bids differ. The first level is the seat's first public state."""
    return np.array([0, *(len(rules.hands) << bid for bid in range(rules.bids))])


@kernel
def _lowest_allowed(bids: int) -> int:
    """The bid after the highest one made."""
    bid = 0
    while bids >> bid:
        bid += 1
    return bid


@kernel
def _link(bids: Ints, hands: int, start: Indices, parent: Indices) -> None:
    for public_state in range(bids.size):
        if bids[public_state] & (bids[public_state] - 1) == 0:
            continue  # with fewer than two bids made, the seat has yet to act
        before_theirs = bids[public_state] - (1 << _lowest_allowed(bids[public_state]) - 1)
        own_bid = _lowest_allowed(before_theirs) - 1
        before_own = before_theirs - (1 << own_bid)
        action = own_bid - _lowest_allowed(before_own)
        for hand in range(hands):
            parent[public_state * hands + hand] = start[(before_own >> 1) * hands + hand] + action


def _treeplexes(rules: Rules) -> tuple[Treeplex, Treeplex]:
    # The seats have the same widths: at the start there is one bid more than after the lowest, but no call.
    widths = np.repeat(np.arange(rules.bids, 0, -1, dtype=np.uint32), np.diff(levels(rules)))
    start = np.cumsum(np.concatenate([np.ones(1, np.uint32), widths]), dtype=np.uint32)
    first, second = (Treeplex(start, np.zeros(widths.size, np.uint32)) for _ in range(2))
    for seat, treeplex in enumerate((first, second)):
        _link(bids_at(seat, np.arange(1 << rules.bids - 1)), len(rules.hands), *treeplex)
    return first, second


@kernel
def _settle_calls(
    payoffs: Floats, start: Indices, bidder_states: Ints, seat_bids: bool, plan: Floats, out: Floats
) -> None:
    """Write the seat's payoffs for each bid that can be made at `bidder_states`, and then be called."""
    bid_count, hands = payoffs.shape[:2]
    earned = np.empty(hands)
    for before in bidder_states:
        lowest, bidder_set = _lowest_allowed(before), (before >> 1) * hands
        for bid in range(lowest, bid_count):
            # Each is the sequence with the first hand, and the step from there to that with the next.
            bidding = start[bidder_set] + bid - lowest, start[bidder_set + 1] - start[bidder_set]
            caller_set = ((before | 1 << bid) >> 1) * hands
            calling = np.int64(start[caller_set + 1]) - 1, start[caller_set + 1] - start[caller_set]
            (own, own_step), (other, other_step) = (bidding, calling) if seat_bids else (calling, bidding)
            reached = False
            for other_hand in range(hands):
                weight = plan[other + other_hand * np.int64(other_step)]
                if weight != 0.0:
                    if not reached:
                        earned[:], reached = 0.0, True
                    for hand in range(hands):
                        earned[hand] += weight * payoffs[bid, other_hand, hand]
            if reached:
                for hand in range(hands):
                    out[own + hand * np.int64(own_step)] = earned[hand]


class _Payoffs(PayoffOperator):
    def __init__(self, rules: Rules, start: Indices) -> None:
        odds = rules.hand_odds()
        self._to_bidder = rules.bidder_payoffs() * np.outer(odds, odds)
        self._start = start
        self._states = [bids_at(seat, np.arange(1 << rules.bids - 1)) for seat in (0, 1)]

    @property
    def size(self) -> int:
        return 2 * self._states[0].size * int(self._to_bidder[0].size)

    def gradient(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        self._apply(seat, self._to_bidder, -self._to_bidder, opponent_plan, out)

    def stakes(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        self._apply(seat, np.abs(self._to_bidder), np.abs(self._to_bidder), opponent_plan, out)

    def _apply(self, seat: int, as_bidder: Floats, as_caller: Floats, plan: Floats, out: Floats) -> None:
        out[:] = 0.0
        _settle_calls(as_bidder, self._start, self._states[seat], True, plan, out)
        _settle_calls(as_caller, self._start, self._states[1 - seat], False, plan, out)


def sequence_form(rules: Rules) -> SequenceForm:
    first, second = _treeplexes(rules)
    return SequenceForm((first, second), _Payoffs(rules, first.start))
