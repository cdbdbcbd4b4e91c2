"""The Solver service."""

from collections.abc import Iterable

import numpy as np

from counterplay_api import arrays, options, streams
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest, SolveRequest
from counterplay_engine.equilibria import response, solve
from counterplay_engine.errors import choose
from counterplay_engine.games.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.policies import checked_policy
from counterplay_services.desk import Servicer
from counterplay_services.storage.library import Library, describe
from counterplay_services.work import Context, Work

MAX_MEMBERS = 5000
_SMALL_CELLS = 100_000
_SMALL_PASS = 1_000_000


def prepare_solve(request: SolveRequest, library: Library) -> Work:
    options.settle(request)
    game = library.get(request.game)
    choose("method", request.method, solve.METHODS)
    maxent = choose("selection", request.selection, {"any": False, "maxent": True})
    if maxent:
        solve.check_maxent(game, request.method)

    def run(context: Context) -> Result:
        clock = context.clock(request.time_limit)
        if maxent:
            found = solve.solve_maxent(game, clock, request.method)
        else:
            found = solve.solve(game, clock, request.method, options.given(request, "tolerance"))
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

    small = isinstance(game, MatrixGame) and game.payoffs.size <= _SMALL_CELLS
    return Work(game.name, run, small and request.method == "auto" and not maxent)


def _members(request: MeasureRequest, form: SequenceForm) -> list[Profile]:
    uniform, given = set(request.uniform), request.HasField("policies")
    tables = arrays.get_pair(request.policies) if given else ()
    if given and (tables[0].ndim != 2 or tables[1].ndim != 2 or len(tables[0]) != len(tables[1])):
        raise InvalidInput("the policies need one row for each member, for both players")
    count = len(tables[0]) if given else min(len(uniform), 1)
    if count == 0:
        raise InvalidInput("the population is empty; give at least one member")
    if count > MAX_MEMBERS:
        raise LimitExceeded(f"a population of {count:,} members is past the limit of {MAX_MEMBERS:,}")

    def member(index: int) -> Profile:
        if index in uniform or not given:
            return form.uniform()
        whose = f"member {index}'s policy for player" if count > 1 else "the policy of player"
        first, second = (
            checked_policy(form.treeplexes[s], tables[s][index], f"{whose} {s + 1}") for s in SEATS
        )
        return first, second

    return [member(index) for index in range(count)]


def prepare_measure(request: MeasureRequest, library: Library) -> Work:
    options.settle(request)
    game = library.get(request.game)
    members = _members(request, game.form)

    def run(context: Context) -> Result:
        result = Result(exploitability=results_pb2.Exploitability(kind="exact"))
        if len(members) == 1:
            value, mixtures = response.exploitability(game.form, members[0]), (np.ones(1), np.ones(1))
        else:
            from counterplay_engine.training.hull import population_exploitability

            value, mixtures, _ = population_exploitability(game.form, members, request.shared)
        result.exploitability.value = game.units.scale * value
        arrays.put_pair(result.exploitability.mixtures, mixtures)
        return result

    return Work(game.name, run, small=game.form.size * len(members) ** 2 <= _SMALL_PASS)


class SolverServicer(Servicer):
    def Solve(self, request: SolveRequest) -> Outcome:
        return self.desk.accept("solve", request)

    def Measure(self, pieces: Iterable[MeasureRequest]) -> Outcome:
        return self.desk.accept("measure", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))
