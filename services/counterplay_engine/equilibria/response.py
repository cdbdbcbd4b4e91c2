"""Exact best responses and exploitability, on the sequence form. Values are normalised."""

import numpy as np

from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.games.sequence_form.rows import Rows, multiply
from counterplay_engine.games.sequence_form.treeplex import Treeplex, realise
from counterplay_engine.kernel import Floats, kernel

_TREMBLE = 1e-10  # below every tolerance


@kernel
def back_up(treeplex: Treeplex, values: Floats) -> float:
    """Turn a gradient into each sequence's value under best play, in place, and return the root's."""
    start, parent = treeplex
    for i in range(parent.size - 1, -1, -1):
        best = -np.inf
        for s in range(start[i], start[i + 1]):
            best = max(best, values[s])
        values[parent[i]] += best
    return float(values[0])


@kernel
def follow_best(treeplex: Treeplex, values: Floats, plan: Floats) -> None:
    """Write the pure plan that takes the first best action wherever it arrives."""
    start, parent = treeplex
    plan[:] = 0.0
    plan[0] = 1.0
    for i in range(parent.size):
        if plan[parent[i]] > 0.0:
            best = start[i]
            for s in range(start[i], start[i + 1]):
                if values[s] > values[best]:
                    best = s
            plan[best] = 1.0


def response_value(form: SequenceForm, seat: int, opponent_plan: Floats) -> float:
    """What the seat's best response wins against the opponent's plan."""
    return back_up(form.treeplexes[seat], form.gradient(seat, opponent_plan))


@kernel
def _value_against(treeplex: Treeplex, payoffs: Rows, opponent: Treeplex, policy: Floats) -> float:
    """`response_value` against a policy in one call, as three calls would cost more than a small game does."""
    plan, values = np.empty(policy.size + 1), np.empty(treeplex.start[-1])
    for s in range(policy.size):
        plan[s + 1] = policy[s]
    realise(opponent, plan, plan)
    multiply(payoffs, plan, values)
    return back_up(treeplex, values)


def best_response(treeplex: Treeplex, gradient: Floats) -> Floats:
    """A pure plan that earns the most against `gradient`."""
    values, plan = gradient.copy(), np.empty_like(gradient)
    back_up(treeplex, values)
    follow_best(treeplex, values, plan)
    return plan


def shortfalls(treeplex: Treeplex, gradient: Floats) -> Floats:
    """How much less each sequence earns than the best action at its information set, with best play after."""
    values = gradient.copy()
    back_up(treeplex, values)
    best = (
        np.maximum.reduceat(values, treeplex.start[:-1].astype(np.int64))
        if treeplex.parent.size
        else values[1:]
    )
    return np.append(0.0, np.repeat(best, treeplex.widths) - values[1:])


def tremble(form: SequenceForm, seat: int) -> Floats:
    """A trace of uniform play to add to a gradient, so that a response is sensible where the opponent never goes."""
    opponent = form.treeplexes[1 - seat]
    against_uniform = form.gradient(seat, opponent.plan(opponent.uniform()))
    return _TREMBLE * np.clip(against_uniform, -1.0, 1.0)  # an outlier would outweigh the gradient itself


def value_bounds(form: SequenceForm, policies: Profile) -> tuple[float, float]:
    """What player 1's policy is sure to win, and the most that player 2's can lose."""
    if (matrix := form.payoffs.matrix) is not None:
        return float((policies[0] @ matrix).min()), float((matrix @ policies[1]).max())
    first, second = form.treeplexes
    if rows := form.payoffs.rows:
        return -_value_against(second, rows[1], first, policies[0]), _value_against(
            first, rows[0], second, policies[1]
        )
    return -response_value(form, 1, first.plan(policies[0])), response_value(
        form, 0, second.plan(policies[1])
    )


def exploitability(form: SequenceForm, policies: Profile) -> float:
    """NashConv / 2."""
    lower, upper = value_bounds(form, policies)
    return max(upper - lower, 0.0) / 2
