"""Measuring the exploitability of policies and populations."""

import numpy as np

from counterplay_api import arrays, options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest
from counterplay_engine.equilibria import response
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.sequence_form.checks import checked_policy
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.training import judges
from counterplay_engine.training.settings import check_device
from counterplay_services.solver import members
from counterplay_services.solver.messages import put_exploitability
from counterplay_services.storage.games import GameStore
from counterplay_services.work import Context, Work

_SMALL_PASS = 1_000_000
_MAX_JUDGED = 1000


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
        from counterplay_engine.evaluation.hull import population_exploitability

        return population_exploitability(form, policies, request.shared)
    mixed = policies[0]
    if len(policies) > 1:
        first, second = (
            mixtures[s] @ np.array([form.treeplexes[s].plan(p[s]) for p in policies]) for s in SEATS
        )
        mixed = form.policies((first, second))
    return Measurement(response.exploitability(form, mixed), mixtures)


def prepare_measure(request: MeasureRequest, game_store: GameStore) -> Work:
    options.settle(request)
    game = game_store.get(request.game)
    judged = bool(request.judge or request.judge_steps) or not game.has(View.SEQUENCE_FORM)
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
