"""The Solver service."""

import contextlib
import itertools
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
from counterplay_engine.games.form import SEATS, Profile
from counterplay_engine.games.game import Game
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.policies import checked_policy
from counterplay_engine.games.treeplex import Treeplex
from counterplay_engine.kernel import interpreted
from counterplay_engine.training import judges
from counterplay_engine.training.oracle import Measurement
from counterplay_engine.training.settings import check_device
from counterplay_services import members
from counterplay_services.desk import Servicer
from counterplay_services.storage.library import Library, describe
from counterplay_services.work import Context, Work

_SMALL_CELLS = 100_000
_SMALL_PASS = 1_000_000
_TINY_CELLS = 1500
_MAX_JUDGED = 1000
_solves = itertools.count()


def prepare_solve(request: SolveRequest, library: Library) -> Work:
    options.settle(request)
    game = library.get(request.game)
    if isinstance(game, LargeGame):
        raise game.refused
    choose("method", request.method, solve.METHODS)
    maxent = choose("selection", request.selection, {"any": False, "maxent": True})
    if maxent:
        solve.check_maxent(game, request.method)
    quick = request.method == "auto" and not maxent
    small = quick and isinstance(game, MatrixGame) and game.payoffs.size <= _SMALL_CELLS

    def run(context: Context) -> Result:
        clock = context.clock(request.time_limit)
        if maxent:
            found = solve.solve_maxent(game, clock, request.method)
        else:
            # The command line solves one game and exits, so a process's first tiny one skips the compiler.
            tiny = next(_solves) == 0 and small and game.form.size <= _TINY_CELLS
            with interpreted() if tiny else contextlib.nullcontext():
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

    return Work(game.name, run, small)


def put_exploitability(message: results_pb2.Exploitability, found: Measurement, game: Game) -> None:
    message.value, message.stderr = game.units.scale * found.value, game.units.scale * found.stderr
    message.kind = "estimate" if found.judge else "exact"
    message.judge, message.judge_steps = found.judge, found.judge_steps
    arrays.put_pair(message.mixtures, found.mixtures)


def _given_mixtures(request: MeasureRequest) -> Profile | None:
    size = members.count(request.members)
    if not request.HasField("mixtures"):
        return (np.ones(1), np.ones(1)) if size == 1 else None
    first, second = (
        checked_policy(Treeplex.simplex(size), m, "a mixture") for m in arrays.get_pair(request.mixtures)
    )
    return first, second


def chosen_judge(request: MeasureRequest) -> judges.Judge:
    """Refuses an unknown judge or device."""
    chosen = judges.named(request.judge or "standard", options.given(request, "judge_steps"))
    check_device(request.device)
    return chosen


def _judge(request: MeasureRequest, game: Game, context: Context) -> Measurement:
    from counterplay_engine.training.neural import judge
    from counterplay_engine.training.neural.play import Roster
    from counterplay_engine.training.neural.world import one_thread

    chosen = chosen_judge(request)
    rng, mixtures = np.random.default_rng(request.seed), _given_mixtures(request)
    with one_thread():
        world = members.open_world(game, request.device)
        roster = Roster(world.simulator, members.as_networks(request.members, world))
        if mixtures:
            return judge.exploit(roster, mixtures, chosen, rng, context.clock())
        return judge.verdict(roster, chosen, rng, context.clock())


def _measure_exactly(request: MeasureRequest, game: Game, policies: list[Profile]) -> Measurement:
    form, mixtures = game.form, _given_mixtures(request)
    if mixtures is None:
        from counterplay_engine.training.hull import population_exploitability

        return population_exploitability(form, policies, request.shared)
    mixed = policies[0]
    if len(policies) > 1:
        first, second = (
            mixtures[s] @ np.array([form.treeplexes[s].plan(p[s]) for p in policies]) for s in SEATS
        )
        mixed = form.policies((first, second))
    return Measurement(response.exploitability(form, mixed), mixtures)


def prepare_measure(request: MeasureRequest, library: Library) -> Work:
    options.settle(request)
    game = library.get(request.game)
    judged = bool(request.judge or request.judge_steps) or isinstance(game, LargeGame)
    tabular = not request.members.HasField("networks")
    if judged:
        chosen_judge(request)
        _given_mixtures(request)
        if members.count(request.members) > _MAX_JUDGED:
            raise LimitExceeded(f"a judge takes at most {_MAX_JUDGED:,} members")
        if request.shared or request.members.HasField("policies"):
            raise InvalidInput("a judge takes networks or uniform play, with a mixture for each seat")
    policies = members.as_vectors(request.members, game) if tabular and not judged else []

    def run(context: Context) -> Result:
        if judged:
            found = _judge(request, game, context)
        else:
            found = _measure_exactly(request, game, policies or members.as_vectors(request.members, game))
        result = Result()
        put_exploitability(result.exploitability, found, game)
        return result

    small = bool(policies) and game.form.size * len(policies) ** 2 <= _SMALL_PASS
    return Work(game.name, run, small, queue="training" if judged else "")


class SolverServicer(Servicer):
    def Solve(self, request: SolveRequest) -> Outcome:
        return self.desk.accept("solve", request)

    def Measure(self, pieces: Iterable[MeasureRequest]) -> Outcome:
        return self.desk.accept("measure", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))
