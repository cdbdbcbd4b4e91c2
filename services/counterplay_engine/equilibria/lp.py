"""Linear and mixed-integer programs on OR-Tools, which no other module touches."""

import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import SolverError
from counterplay_engine.kernel import Floats

_TIGHT = "primal_feasibility_tolerance:1e-10 dual_feasibility_tolerance:1e-10"
# Near-duplicate actions call for tiny pivots, which GLOP's defaults refuse, and its presolve would merge them.
_TINY_PIVOTS = (
    f"{_TIGHT} minimum_acceptable_pivot:1e-11 small_pivot_threshold:1e-9 ratio_test_zero_threshold:1e-12 "
    "change_status_to_imprecise:false use_preprocessing:false"
)
# A degenerate program can defeat any one setting, so these are tried in turn.
_GLOP_SETTINGS = (
    _TIGHT,
    f"{_TINY_PIVOTS} use_scaling:false",
    f"{_TINY_PIVOTS} use_scaling:false use_dual_simplex:true perturb_costs_in_dual_simplex:true",
    _TINY_PIVOTS,
    "",
)
_SCIP_SETTINGS = ("limits/gap = 0\nnumerics/feastol = 1e-9\nmisc/catchctrlc = FALSE",)
_PIVOTS_PER_ROW_OR_COLUMN = 10  # a solve takes two or three, so more than this means that it is cycling
_POLL_SECONDS = 0.05


class OutOfTime(Exception):
    """The clock ran out before the program was solved."""


class Program(NamedTuple):
    """Maximise objective · z subject to row_lower ≤ matrix @ z ≤ row_upper and lower ≤ z ≤ upper."""

    objective: Floats
    matrix: Any  # dense, or a SciPy sparse array
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integers: range = range(0)


class Solution(NamedTuple):
    value: float
    primal: Floats
    dual: Floats  # empty for a mixed-integer program


def _run(solver: Any, model: Any, clock: Clock) -> None:
    """The solver has its own thread, so that Ctrl-C and cancelling reach this one."""
    if math.isfinite(clock.remaining):
        solver.set_time_limit_in_seconds(clock.remaining + 0.01)  # 0 would mean no limit
    solving = threading.Thread(target=solver.solve, args=(model,), daemon=True)
    solving.start()
    try:
        while solving.is_alive():
            solving.join(_POLL_SECONDS)
            clock.expired()
    except BaseException:
        solver.interrupt_solve()
        raise


def maximise(
    program: Program,
    clock: Clock,
    *,
    accept: Callable[[Solution], bool] = lambda solution: True,
    settle: bool = False,
) -> Solution:
    """An optimal solution that passes the caller's own check, `accept`.

    With `settle`, the best solution found in the time will do.
    """
    from ortools.linear_solver.python import model_builder_helper as ortools
    from scipy import sparse

    model, matrix = ortools.ModelBuilderHelper(), sparse.csr_matrix(program.matrix)
    model.fill_model_from_sparse_data(
        program.lower, program.upper, program.objective, program.row_lower, program.row_upper, matrix
    )
    model.set_maximize(True)
    for variable in program.integers:
        model.set_var_integrality(variable, True)
    pivots = f" max_number_of_iterations:{1000 + _PIVOTS_PER_ROW_OR_COLUMN * sum(matrix.shape)}"
    for settings in _SCIP_SETTINGS if program.integers else [each + pivots for each in _GLOP_SETTINGS]:
        solver = ortools.ModelSolverHelper("scip" if program.integers else "glop")
        solver.set_solver_specific_parameters(settings)
        _run(solver, model, clock)
        status = solver.status()
        problem = f"its status is {status.name}"
        if status == ortools.SolveStatus.OPTIMAL or (settle and status == ortools.SolveStatus.FEASIBLE):
            dual = np.empty(0) if program.integers else solver.dual_values()
            solution = Solution(solver.objective_value(), solver.variable_values(), dual)
            if accept(solution):
                return solution
            problem = "its answer failed the check"
        if clock.expired():
            raise OutOfTime
    raise SolverError(f"OR-Tools did not solve the program: {problem}")
