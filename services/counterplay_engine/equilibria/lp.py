"""Linear and mixed-integer programs on OR-Tools, which no other module touches."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import SolverError
from counterplay_engine.kernel import Floats

_GLOP = "primal_feasibility_tolerance:1e-10 dual_feasibility_tolerance:1e-10"
_SCIP = "limits/gap = 0\nnumerics/feastol = 1e-9"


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


def maximise(program: Program, clock: Clock, settle: bool = False) -> Solution:
    """Solve to optimality, or raise. With `settle`, the best solution found in the time will do."""
    from ortools.linear_solver.python import model_builder_helper as ortools
    from scipy import sparse

    model = ortools.ModelBuilderHelper()
    model.fill_model_from_sparse_data(
        program.lower,
        program.upper,
        program.objective,
        program.row_lower,
        program.row_upper,
        sparse.csr_matrix(program.matrix),
    )
    model.set_maximize(True)
    for variable in program.integers:
        model.set_var_integrality(variable, True)
    solver = ortools.ModelSolverHelper("scip" if program.integers else "glop")
    solver.set_solver_specific_parameters(_SCIP if program.integers else _GLOP)
    if math.isfinite(clock.remaining):
        solver.set_time_limit_in_seconds(clock.remaining + 0.01)

    # The solver has its own thread so that Ctrl-C and cancelling reach this one.
    solving = threading.Thread(target=solver.solve, args=(model,), daemon=True)
    solving.start()
    try:
        while solving.is_alive():
            solving.join(0.05)
            clock.expired()
    except BaseException:
        solver.interrupt_solve()
        raise

    incumbent = settle and solver.status() == ortools.SolveStatus.FEASIBLE
    if solver.status() != ortools.SolveStatus.OPTIMAL and not incumbent:
        if clock.expired():
            raise OutOfTime
        raise SolverError(f"OR-Tools did not solve the program: its status is {solver.status().name}")
    dual = np.empty(0) if program.integers else solver.dual_values()
    return Solution(solver.objective_value(), solver.variable_values(), dual)
