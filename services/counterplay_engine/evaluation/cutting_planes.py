"""The kernel behind population exploitability: cutting planes, with best responses as the cuts.

The master program is a matrix game between the members and the pure responses found so far. Its value
bounds the best guarantee from above, and each best response bounds it from below.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.equilibria import simplex
from counterplay_engine.equilibria.response import back_up, follow_best
from counterplay_engine.evaluation.sparse_response import Reach, respond
from counterplay_engine.games.sequence_form.rows import Rows, combine, dot, multiply
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Bools, Floats, Indices, Ints, kernel

CONVERGED, ABANDONED, UNFINISHED, FAILED = range(4)
GAP = 1e-9
# The master sees a member's penalties cut off here. That leaves its bound valid, and its tableau well scaled.
LOWEST_PAYOFF = -64.0
# Cuts taken near the best mixture so far, not at the master's own, damp its swings.
_ANCHORING = 0.7


class Cuts(NamedTuple):
    """Pure responses in slots. The live ones come first."""

    sequences: Indices  # (slots, longest pure plan)
    lengths: Ints  # (slots,), 0 for a free slot
    payoffs: Floats  # (members, slots), to the member
    weights: Floats  # (slots,): the responder's side of the master's equilibrium
    tight: Bools  # (members,): with `used`, the master's basis
    used: Bools  # (slots,)


@kernel
def longest_plan(treeplex: Treeplex) -> int:
    """The most sequences that one pure plan plays."""
    return int(back_up(treeplex, np.ones(treeplex.start[-1])))


@kernel
def price(cuts: Cuts, member: int, gradient: Floats) -> None:
    """Fill in a new member's payoff against each cut."""
    for slot in range(cuts.lengths.size):
        total = 0.0
        for k in range(cuts.lengths[slot]):
            total += gradient[cuts.sequences[slot, k]]
        cuts.payoffs[member, slot] = max(-total, LOWEST_PAYOFF)


@kernel
def mix_cuts(cuts: Cuts, plan: Floats) -> None:
    for slot in range(cuts.lengths.size):
        for k in range(cuts.lengths[slot]):
            plan[cuts.sequences[slot, k]] += cuts.weights[slot]


@kernel
def store(cuts: Cuts, slot: int, played: Indices, payoffs: Floats) -> None:
    for k in range(played.size):
        cuts.sequences[slot, k] = played[k]
    cuts.lengths[slot] = played.size
    for i in range(payoffs.size):
        cuts.payoffs[i, slot] = max(payoffs[i], LOWEST_PAYOFF)


@kernel
def _respond(
    responder: Treeplex, gradients: Rows, reach: Reach, weights: Floats, played: Indices, earnings: Floats
) -> tuple[float, int]:
    """As `sparse_response.respond`, which it leaves the large games to."""
    if reach.extra.size:
        return respond(responder, gradients, reach, weights, played, earnings)
    values, plan = np.empty(responder.start[-1]), np.empty(responder.start[-1])
    combine(gradients, weights, values)
    value, length = back_up(responder, values), 0
    follow_best(responder, values, plan)
    multiply(gradients, plan, earnings)
    for s in range(plan.size):
        if plan[s] > 0.0:
            played[length] = s
            length += 1
    return value, length


@kernel
def _slackest(lp: simplex.Tableau, n: int) -> int:
    """The tableau column of the cut that is furthest from binding."""
    column, slack = 0, -np.inf
    for j in range(1, n + 1):
        if lp.nonbasic[j] >= 0 and lp.table[0, j] > slack:
            column, slack = j, lp.table[0, j]
    return column


@kernel
def tighten(
    responder: Treeplex,
    gradients: Rows,
    reach: Reach,
    cuts: Cuts,
    best: Floats,
    lower: float,
    floor: float,
    gap: float,
    limit: int,
) -> tuple[int, float, int]:
    """Improve the mixture `best`, which guarantees `lower`, to within `gap`, with at most `limit` responses.

    Returns a status, the new guarantee and the responses that it took. Gives up as soon as no mixture can
    guarantee more than `floor`.
    """
    m, slots = cuts.payoffs.shape
    n = 0
    while n < slots and cuts.lengths[n]:
        n += 1
    lp = simplex.allocate(m, slots)
    simplex.load_game(lp, cuts.payoffs, m, n)
    simplex.restore_basis(lp, m, n, cuts.tight, cuts.used)
    played, responses = np.empty(cuts.sequences.shape[1], np.uint32), 0
    master, query, payoffs = np.zeros(m), np.empty(m), np.empty(m)
    status, upper, anchoring = UNFINISHED, np.inf, _ANCHORING if n else 1.0
    for _ in range(limit):
        if n:
            if simplex.solve(lp, m, n) != simplex.OPTIMAL:
                simplex.load_game(lp, cuts.payoffs, m, n)
                if simplex.solve(lp, m, n) != simplex.OPTIMAL:
                    status = FAILED
                    break
            simplex.read_game(lp, m, n, master, cuts.weights)
            # Taken from the payoffs, not the tableau, so that the bound holds whatever the rounding.
            upper = -np.inf
            for i in range(m):
                upper = max(upper, dot(cuts.payoffs[i], cuts.weights))
            if upper <= floor or upper - lower <= gap:
                status = ABANDONED if upper <= floor else CONVERGED
                break
        for i in range(m):
            query[i] = anchoring * best[i] + (1.0 - anchoring) * master[i]
            if query[i] < 1e-15:
                query[i] = 0.0
        conceded, length = _respond(responder, gradients, reach, query, played, payoffs)
        responses += 1
        if -conceded > lower:
            lower = -conceded
            for i in range(m):
                best[i] = query[i]
        for i in range(m):
            payoffs[i] = max(-payoffs[i], LOWEST_PAYOFF)
        if dot(payoffs, master) > upper - gap / 4:
            if anchoring == 0.0 and upper - lower > gap:
                status = FAILED  # the gap is open, yet no cut can close it: the master's answer is inaccurate
                break
            anchoring = 0.0  # this response does not cut the master's mixture off, so ask at that mixture
            continue
        anchoring = _ANCHORING
        if n < slots:
            n += 1
            lp.nonbasic[n] = n - 1
            column = n
        else:
            column = _slackest(lp, n)
        store(cuts, lp.nonbasic[column], played[:length], payoffs)
        simplex.set_game_column(lp, m, n, column, payoffs)
    cuts.tight[:] = True
    cuts.used[:] = False
    for i in range(1, m + 1):
        if lp.basic[i] < 0:
            cuts.tight[~lp.basic[i]] = False
        else:
            cuts.used[lp.basic[i]] = True
    return status, lower, responses
