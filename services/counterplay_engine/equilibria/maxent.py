"""The maximum-entropy equilibrium, found from any exact one.

A player's optimal plans form a polytope, which often has no interior. An LP finds its true dimension and a
point inside, and Newton's method then maximises entropy there. In a tree, the entropy is that of the mixed
strategy over pure plans, which is each information set's entropy weighted by the player's own reach.
"""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp, sequence_lp
from counterplay_engine.equilibria.response import back_up
from counterplay_engine.errors import LimitError
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Bools, Floats

MAX_SEQUENCES = 10_002
_ZERO = 1e-9


def check_fits(game: Game) -> None:
    sequences = sum(treeplex.sequences for treeplex in game.form.treeplexes)
    if sequences > MAX_SEQUENCES:
        raise LimitError(
            f"{game.name} has {sequences - 2:,} actions over both players' information sets, and maximum "
            f"entropy is limited to {MAX_SEQUENCES - 2:,}; solve it without that selection"
        )


def _null_space(matrix: Floats) -> Floats:
    _, singular, directions = np.linalg.svd(matrix)
    return np.asarray(directions[np.count_nonzero(singular > _ZERO) :].T)


def _best_values(treeplex: Treeplex, gradient: Floats) -> tuple[Floats, Floats]:
    """The value of the root and each information set under best play, and each sequence's shortfall."""
    values = gradient.copy()
    back_up(treeplex, values)
    best = np.maximum.reduceat(values, treeplex.start[:-1].astype(np.int64))
    return np.append(values[0], best), np.append(0.0, np.repeat(best, treeplex.widths) - values[1:])


def _loosen(tight: Floats, clock: Clock) -> tuple[Floats, Bools]:
    """A direction with tight @ direction ≥ 0 that makes as many rows positive as can be, and those rows."""
    from scipy import sparse

    rows, size = tight.shape
    program = lp.Program(
        objective=np.append(np.zeros(size), np.ones(rows)),
        matrix=sparse.hstack(
            [sparse.csr_array(np.where(np.abs(tight) > 1e-12, tight, 0)), -sparse.eye(rows)]
        ),
        row_lower=np.zeros(rows),
        row_upper=np.full(rows, np.inf),
        lower=np.append(np.full(size, -1e6), np.zeros(rows)),
        upper=np.append(np.full(size, 1e6), np.ones(rows)),
    )
    solution = lp.maximise(program, clock).primal
    return solution[:size], solution[size:] > 1e-3


def _climb(point: Floats, directions: Floats, weights: Floats, clock: Clock) -> Floats:
    """Maximise −Σ weights · z log z over positive z = point + directions @ t, by a barrier method."""
    for barrier in 10.0 ** -np.arange(0, 15):
        for _ in range(50):
            gradient = barrier / point - weights * (np.log(point) + 1)
            curvature = barrier / point**2 + weights / point
            hessian = directions.T @ (curvature[:, None] * directions)
            hessian[np.diag_indices_from(hessian)] *= 1 + 1e-14
            move = directions @ np.linalg.solve(hessian, directions.T @ gradient)
            point = point + move / max(1.0, float((-move / point).max()) / 0.92)
            if gradient @ move < max(barrier / 100, 1e-15):
                break
            if clock.expired():
                raise lp.OutOfTime
    return point


def most_entropic(form: SequenceForm, seat: int, plans: Profile, clock: Clock) -> Floats:
    """The seat's optimal plan of the most entropy, given a pair of exact equilibrium plans."""
    own, other = form.treeplexes[seat], form.treeplexes[1 - seat]
    plan, other_plan = plans[seat], plans[1 - seat]
    _, shortfall = _best_values(own, form.gradient(seat, other_plan))
    _, slack = _best_values(other, form.gradient(1 - seat, plan))

    # By complementary slackness, a feasible plan is optimal when it avoids the actions that fall short
    # against the opponent's plan, and leaves no slack on the sequences that the opponent plays.
    program = sequence_lp.program(own, other, form.to_scipy(1 - seat))
    usable = np.flatnonzero(own.plan((shortfall[1:] <= _ZERO).astype(float)) + plan > _ZERO)
    matrix = program.matrix[:, np.append(usable, np.arange(own.sequences, program.objective.size))].toarray()
    bound = np.append(other_plan > _ZERO, np.ones(len(matrix) - other.sequences, bool))
    free = _null_space(matrix[bound])
    # From here on a point lists all that must stay nonnegative: the usable sequences, then the slacks.
    point = np.append(plan[usable], slack[~bound[: other.sequences]])
    directions = np.vstack([free[: usable.size], -matrix[~bound] @ free])

    tight = point <= _ZERO
    if tight.any() and free.size:
        inward, loosened = _loosen(directions[tight], clock)
        move = directions @ inward
        point = point + move / max(1.0, 2 * float((-move[~tight] / point[~tight]).max()))
        tight[tight] = ~loosened
        directions = directions @ _null_space(directions[tight])
    if not directions.size:
        return plan

    weights = np.zeros(point.size)
    weights[: usable.size] = (1 - np.bincount(own.parent, minlength=own.sequences))[usable]
    point[~tight] = _climb(point[~tight], directions[~tight], weights[~tight], clock)
    point[tight] = 0.0
    result = np.zeros_like(plan)
    result[usable] = point[: usable.size]
    return result


def spread(form: SequenceForm, policies: Profile, clock: Clock) -> Profile:
    plans = form.plans(policies)
    return form.policies((most_entropic(form, 0, plans, clock), most_entropic(form, 1, plans, clock)))
