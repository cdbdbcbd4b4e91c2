"""One response to one policy: a sweep forward to mark the states that play reaches, and one back to value them."""

from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.games.native.open_goofspiel.queries import (
    SKIPPED,
    Batch,
    Singles,
    ask,
    batches,
)
from counterplay_engine.games.native.open_goofspiel.responder import Responder
from counterplay_engine.games.native.open_goofspiel.states import (
    Bytes,
    Leads,
    MergedStates,
    Positions,
    list_moves,
    new_moves,
    payoff,
)
from counterplay_engine.games.tabulation import Probabilities
from counterplay_engine.kernel import Bools, Floats, kernel

# Probabilities are too many to keep, so a state asked about on the way forward is asked about again on the way
# back. That pays only for a sharp policy, which reaches few states, so it stops at this share of all states.
_SHARE_ASKED_FORWARD = 1 / 32
_REACHED = 0  # stands in a table of bids until the sweep back writes the bid
_BATCHES_PER_REPORT = 64


class Response(NamedTuple):
    value: float  # the responder's expected payoff, in the game's own units
    error: (
        float  # skipping unlikely states moved the value by at most this; single precision adds its rounding
    )
    responder: Responder


@kernel
def _states_of(leads: Leads, position: int) -> tuple[int, int, int]:
    """The position's first state, the end of its states, and the number that a lead of 0 would have."""
    start = leads.start[position]
    return start, leads.start[position + 1], start - leads.lowest[position]


@kernel
def _mark(
    positions: Positions, batch: Batch, tried: Bools, likely: Bools, after: Leads, bids_after: Bytes
) -> None:
    """Marks the states that follow the responder's `tried` bids and the policy's `likely` ones, (rows, bids)."""
    moves, leads = new_moves(positions), batch.leads
    for first, last in batch.runs:
        list_moves(positions, batch.positions[first], moves)
        for move in range(len(moves)):
            bid, reply, gain, child = moves[move, 0], moves[move, 1], moves[move, 2], moves[move, 3]
            start, end, at_no_lead = _states_of(after, child)
            for row in range(first, last):
                state = at_no_lead + leads[row] + gain
                if start <= state < end and tried[row, bid] and likely[row, reply]:
                    bids_after[state] = _REACHED


@kernel
def _sure_values(leads: Leads, by_margin: bool) -> Singles:
    """What the safest bids guarantee in each state. A skipped state keeps this value."""
    values = np.empty(leads.start[-1], np.float32)
    for position in range(leads.lowest.size):
        lowest_final = np.int64(leads.lowest[position]) + leads.sure_gain[position]
        for step in range(leads.start[position + 1] - leads.start[position]):
            values[leads.start[position] + step] = payoff(lowest_final + step, by_margin)
    return values


@kernel
def _bid_values(
    positions: Positions, batch: Batch, replies: Singles, after: Leads, values_after: Singles, by_margin: bool
) -> Floats:
    """The expected payoff of each of the responder's bids: (rows, bids)."""
    totals = np.zeros(replies.shape)
    moves, leads = new_moves(positions), batch.leads
    for first, last in batch.runs:
        list_moves(positions, batch.positions[first], moves)
        for move in range(len(moves)):
            bid, reply, gain, child = moves[move, 0], moves[move, 1], moves[move, 2], moves[move, 3]
            sure_gain = gain + after.sure_gain[child]
            start, end, at_no_lead = _states_of(after, child)
            for row in range(first, last):
                state = at_no_lead + leads[row] + gain
                value = (
                    values_after[state] if start <= state < end else payoff(leads[row] + sure_gain, by_margin)
                )
                totals[row, bid] += replies[row, reply] * value
    totals /= positions.deals_after.shape[1]
    return totals


class Induction:
    """The best response to `policy`, which plays in `seat`, or else the value of the `fixed` responder."""

    def __init__(
        self, states: MergedStates, policy: Probabilities, seat: int, fixed: Responder | None = None
    ) -> None:
        self._states, self._policy, self._seat, self._fixed = states, policy, seat, fixed

    def run(self, tolerance: float, clock: Clock) -> Response:
        bids = [np.full(count, SKIPPED, np.int8) for count in self._states.counts]
        error = self._sweep_forward(bids, tolerance, clock)
        value = self._sweep_back(bids, clock)
        return Response(value, error, self._fixed or Responder(self._states, bids))

    def _sweep_forward(self, bids: list[Bytes], tolerance: float, clock: Clock) -> float:
        """Returns a bound on the error from the policy's unlikely bids, which are not followed.

        Whatever the responder does, the chance of one in a turn is at most the largest in any of its states.
        """
        states, rules = self._states, self._states.rules
        bids[0][:] = _REACHED
        rows_left, chance_of_skipping = _SHARE_ASKED_FORWARD * sum(states.counts), 0.0
        for turn, positions in enumerate(states.positions[:-1]):
            hand_size, largest_chance = rules.cards - turn, 0.0
            floor = tolerance / (rules.payoff_range * rules.turns * hand_size)
            rows_left -= _count_reached(bids[turn])
            for number, batch in enumerate(batches(states.leads[turn], bids[turn])):
                if number % _BATCHES_PER_REPORT == 0:
                    clock.expired(note=f"finding the states that play reaches in turn {turn + 2}")
                tried = likely = np.ones((batch.states.size, hand_size), np.bool_)
                if self._fixed:
                    tried = self._fixed.bids(turn, batch.positions, batch.leads)[:, None] == np.arange(
                        hand_size
                    )
                if rows_left >= 0:
                    replies = ask(self._policy, self._seat, positions, batch)
                    likely = replies > floor
                    largest_chance = max(largest_chance, float(replies.sum(1, where=~likely).max()))
                _mark(positions, batch, tried, likely, states.leads[turn + 1], bids[turn + 1])
            chance_of_skipping += largest_chance
        return rules.payoff_range * chance_of_skipping

    def _sweep_back(self, bids: list[Bytes], clock: Clock) -> float:
        """Writes the responder's bids, and returns its value. Only two turns' values are held at a time."""
        states, by_margin = self._states, self._states.rules.by_margin
        rows, done = sum(map(_count_reached, bids)), 0
        values = np.empty(0, np.float32)  # at the end of the game, every state is decided
        for turn, positions in reversed(list(enumerate(states.positions))):
            values_after = values
            values = _sure_values(states.leads[turn], by_margin)
            for number, batch in enumerate(batches(states.leads[turn], bids[turn])):
                if number % _BATCHES_PER_REPORT == 0:
                    clock.expired(
                        done / rows, f"responding to player {self._seat + 1}: state {done:,} of {rows:,}"
                    )
                replies = ask(self._policy, self._seat, positions, batch)
                options = _bid_values(
                    positions, batch, replies, states.leads[turn + 1], values_after, by_margin
                )
                chosen = (
                    self._fixed.bids(turn, batch.positions, batch.leads) if self._fixed else options.argmax(1)
                )
                bids[turn][batch.states] = chosen
                values[batch.states] = options[np.arange(chosen.size), chosen]
                done += chosen.size
        # There is a first position for each first prize. If it is decided, the equal hands make it a draw.
        return float(values.sum(dtype=np.float64)) / len(states.positions[0].prizes)


def _count_reached(bids: Bytes) -> int:
    return int(np.count_nonzero(bids != SKIPPED))
