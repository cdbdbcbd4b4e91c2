"""The maximum-entropy equilibrium, found from any exact one.

In a tree, the entropy is that of the mixed strategy over pure plans, which is each information set's entropy
weighted by the player's own reach. Ties make the optimal face flat, with no interior, so it is searched by a
primal-dual interior-point method, which starts outside the face and needs no decision about its dimension.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.lp import OutOfTime
from counterplay_engine.equilibria.optimal_face import OptimalFace
from counterplay_engine.errors import LimitError
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats

MAX_ACTIONS = 10_000
_ACCEPTED_SHORTFALL = 1.5e-9  # how much less than the known equilibrium the answer may guarantee
_MAX_ITERATIONS = 100
_STALLED_STEP, _PATIENCE = 0.01, 4  # it gives up after this many steps in a row that are this short
_CENTRING = 0.1  # each step aims at this share of the present gap
_TO_BOUNDARY = 0.99  # the share of the way to a bound that one step may go
_REGULARISATION = 1e-20  # keeps the system regular where constraints repeat
_SCALING_PASSES, _REFINEMENTS = 3, 2
_DENSE_ROWS, _DENSE_SHARE = 150, 0.05  # a system this small or this full is factored densely
_INDEPENDENT = 1e-6  # the least singular value of equations that fix a strategy


class _Attempt(NamedTuple):
    slack: float  # by how much the face is thickened
    first_price: float  # the multipliers' start. If it is far below the answer's, the steps become tiny
    gap: float  # the complementarity to reach


# The first suits exact ties. Near-duplicates make a face too thin for it in double precision.
_ATTEMPTS = (
    _Attempt(slack=1e-12, first_price=1.0, gap=1e-15),
    _Attempt(slack=5e-10, first_price=1e6, gap=1e-8),
)


def check_fits(name: str, *treeplexes: Treeplex) -> None:
    actions = sum(treeplex.sequences - 1 for treeplex in treeplexes)
    if actions > MAX_ACTIONS:
        raise LimitError(
            f"{name} has {actions:,} actions over all information sets, and maximum "
            f"entropy is limited to {MAX_ACTIONS:,}; choose another selection or utility"
        )


def _entropy(treeplex: Treeplex, plan: Floats) -> float:
    played = plan[1:] > 0
    return -float(plan[1:][played] @ np.log(treeplex.policy(plan)[played]))


def _negative_entropy(treeplex: Treeplex, plan: Floats) -> tuple[Floats, Any]:
    """The gradient and Hessian of Σ plan[s] · log(plan[s] / plan[parent of s]), which is convex."""
    from scipy import sparse

    size = treeplex.sequences
    children, parents = np.arange(1, size), np.repeat(treeplex.parent, treeplex.widths).astype(np.int64)
    ratios = plan[children] / plan[parents]
    gradient = np.append(0.0, np.log(ratios) + 1) - np.bincount(parents, ratios, size)
    cross = -1 / plan[parents]
    entries = np.concatenate([1 / plan[children], -ratios * cross, cross, cross])
    places = (
        np.concatenate([children, parents, children, parents]),
        np.concatenate([children, parents, parents, children]),
    )
    return gradient, sparse.coo_array((entries, places), shape=(size, size))


def _solved(system: Any, wanted: Floats, scales: Floats) -> Floats:
    """The solution of a symmetric sparse system, or NaN if it is singular. Scaling starts from `scales`."""
    from scipy import linalg
    from scipy.sparse.linalg import splu

    entries, size = system.tocoo(), system.shape[0]
    entries.data = entries.data * scales[entries.row] * scales[entries.col]
    for _ in range(_SCALING_PASSES):  # Ruiz's scaling, which makes each row's largest entry about 1
        largest = np.zeros(size)
        np.maximum.at(largest, entries.row, np.abs(entries.data))
        factors = 1 / np.sqrt(largest)
        entries.data = entries.data * factors[entries.row] * factors[entries.col]
        scales = scales * factors
    solve: Callable[[Floats], Any]
    if size <= _DENSE_ROWS or entries.nnz > _DENSE_SHARE * size**2:
        dense_factors, pivots, _ = linalg.lapack.dgetrf(entries.toarray())
        solve = partial(linalg.lu_solve, (dense_factors, pivots), check_finite=False)
    else:
        try:
            solve = splu(entries.tocsc()).solve
        except RuntimeError:
            return np.full(size, np.nan)
    with np.errstate(all="ignore"):
        solution = solve(scales * wanted)
        for _ in range(_REFINEMENTS):
            solution += solve(scales * wanted - entries @ solution)
        return np.asarray(scales * solution)


def _longest_step(*pairs: tuple[Floats, Floats]) -> float:
    """The longest step, up to 1, that keeps each positive vector positive along its direction."""
    steepest = max(float((-direction / point).max()) for point, direction in pairs)
    return 1 / max(steepest / _TO_BOUNDARY, 1.0)


def _interior_point(face: OptimalFace, attempt: _Attempt, clock: Clock) -> tuple[Floats, bool]:
    """The subgame's plan, and whether the method converged. The variables are it, then the opponent's values."""
    from scipy import sparse

    treeplex, (upper, flow) = face.subgame.form.treeplexes[0], face.constraints()
    size, width = treeplex.sequences, upper.shape[1]
    root_value = sparse.eye_array(1, width, k=size)
    equal = sparse.vstack([flow, root_value], format="csr")
    wanted = np.append(np.eye(1, flow.shape[0])[0], face.guarantee / face.stake - attempt.slack)
    constraints = sparse.vstack([equal, upper], format="csr")
    off_diagonal = sparse.block_array([[None, constraints.T], [constraints, None]], format="csr")

    variables = np.append(treeplex.plan(treeplex.uniform()), np.zeros(width - size))
    margins = np.maximum(-(upper @ variables), 1.0)  # how far each inequality is from binding
    multipliers = np.append(np.zeros(equal.shape[0]), attempt.first_price / margins)
    plan, prices = variables[:size], multipliers[equal.shape[0] :]  # views, which follow each step
    plan_prices = attempt.first_price / plan  # the multipliers of plan ≥ 0
    step, stalled = 1.0, 0
    for _ in range(_MAX_ITERATIONS):
        residual = constraints @ variables - np.append(wanted, -margins)
        gap = (plan @ plan_prices + margins @ prices) / (size + margins.size)
        sizes = np.maximum(
            np.append(wanted, margins), 1.0
        )  # an outlier makes a margin huge, and its rounding too
        if (np.abs(residual) / sizes).max() <= attempt.slack and gap <= attempt.gap:
            return plan, True
        if clock.expired(note="maximising entropy"):
            raise OutOfTime

        # Newton's step toward the central path. After a short step it aims nearer the present gap.
        target = max(gap * max(_CENTRING, (1 - step) ** 2), attempt.gap / 2)
        gradient, hessian = _negative_entropy(treeplex, plan)
        hessian.resize(off_diagonal.shape)
        stationarity = constraints.T @ multipliers
        stationarity[:size] += gradient - target / plan
        residual[equal.shape[0] :] += target / prices - margins
        diagonal = np.zeros(off_diagonal.shape[0])
        diagonal[:size], diagonal[-prices.size :] = plan_prices / plan, -margins / prices
        diagonal[size:width] += _REGULARISATION
        diagonal[width:] -= _REGULARISATION
        # With the Hessian scaled down to the multipliers, pivots fall on the constraints. Otherwise the
        # condition number of near-duplicate ones would be squared (Björck, 1967).
        balance = np.sqrt(max(prices.max(), 1.0))
        scales = np.append(np.full(width, 1 / balance), np.full(multipliers.size, balance))
        direction = -_solved(
            off_diagonal + hessian + sparse.diags_array(diagonal), np.append(stationarity, residual), scales
        )
        if not np.isfinite(direction).all() or stalled == _PATIENCE:
            break
        to_plan, to_prices = direction[:size], direction[-prices.size :]
        to_margins = (target - margins * to_prices) / prices - margins
        to_plan_prices = (target - plan_prices * to_plan) / plan - plan_prices
        step = _longest_step(
            (plan, to_plan), (margins, to_margins), (prices, to_prices), (plan_prices, to_plan_prices)
        )
        variables += step * direction[:width]
        multipliers += step * direction[width:]
        margins += step * to_margins
        plan_prices += step * to_plan_prices
        stalled = stalled + 1 if step < _STALLED_STEP else 0
    return plan, False


def _is_one_point(face: OptimalFace, opponent_plan: Floats) -> bool:
    """In a matrix, every optimal strategy earns the value against each column that the opponent plays."""
    if (matrix := face.subgame.form.payoffs.matrix) is None:
        return False
    equations = np.column_stack([matrix[:, opponent_plan[1:] > _INDEPENDENT], np.ones(len(matrix))])
    return len(matrix) <= equations.shape[1] and bool(
        np.linalg.svd(equations, compute_uv=False)[-1] > _INDEPENDENT
    )


def most_entropic(form: SequenceForm, plans: Profile, clock: Clock) -> tuple[Floats, bool]:
    """Player 1's optimal plan of the most entropy, given a pair of exact equilibrium plans.

    The flag says whether the search converged. If it did not, the plan is still optimal, and the best found.
    """
    face = OptimalFace(form, plans)
    if _is_one_point(face, plans[1]):
        return plans[0], True
    found = []
    for attempt in _ATTEMPTS:
        variables, converged = _interior_point(face, attempt, clock)
        plan = face.whole_plan(variables)
        shortfall = face.shortfall(plan)
        if converged and shortfall <= _ACCEPTED_SHORTFALL:
            return plan, True
        # A guarantee is concave in the plan, so moving toward the known plan removes the excess.
        found.append(plans[0] + (plan - plans[0]) * _ACCEPTED_SHORTFALL / max(shortfall, _ACCEPTED_SHORTFALL))
    return max(found, key=lambda plan: _entropy(form.treeplexes[0], plan)), False
