"""Finding an equilibrium."""

import contextlib
import itertools

from counterplay_api import arrays, options
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import SolveRequest
from counterplay_engine.equilibria import solve
from counterplay_engine.errors import choose
from counterplay_engine.games.game import View
from counterplay_engine.kernel import interpreted
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.work import Context, Work

_SMALL_CELLS = 100_000
_TINY_CELLS = 1500
_NATIVE_TOLERANCE = 1e-3  # this takes from seconds to minutes, and each further digit five times as long
_solves = itertools.count()


def prepare_solve(request: SolveRequest, game_store: GameStore) -> Work:
    options.settle(request)
    game = game_store.get(request.game)
    maxent = choose("selection", request.selection, {"any": False, "maxent": True})
    solve.check(game, request.method, maxent)
    tolerance = options.given(request, "tolerance")
    if tolerance is None and game.kind == "native":
        tolerance = _NATIVE_TOLERANCE
    quick = request.method == "auto" and not maxent
    small = quick and game.has(View.MATRIX) and game.matrix.payoffs.size <= _SMALL_CELLS

    def run(context: Context) -> Result:
        game.prepare(context.clock())
        clock = context.clock(request.time_limit)
        if maxent:
            found = solve.solve_maxent(game, clock, request.method, tolerance)
        else:
            # The command line solves one game and exits, so a process's first tiny one skips the compiler.
            tiny = next(_solves) == 0 and small and game.form.size <= _TINY_CELLS
            with interpreted() if tiny else contextlib.nullcontext():
                found = solve.solve(game, clock, request.method, tolerance)
        result = Result(game=describe(game))
        result.equilibrium.MergeFrom(
            results_pb2.Equilibrium(
                value=game.units.payoff(found.value),
                exploitability=game.units.scale * found.exploitability,
                converged=found.converged,
                method=found.method,
                iterations=found.iterations,
            )
        )
        arrays.put_pair(result.equilibrium.strategies, found.policies)
        return result

    return Work(game.name, run, small)
