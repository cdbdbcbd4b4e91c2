"""Measuring the exploitability of policies and populations."""

from functools import partial

from counterplay_api import arrays, options
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest
from counterplay_engine.evaluation import judges
from counterplay_engine.evaluation.exploitability import Method, measure, most_drawn
from counterplay_engine.games.game import View
from counterplay_engine.games.sequence_form.checks import checked_policy
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.learning.devices import check_device
from counterplay_services.solver import members
from counterplay_services.solver.messages import put_exploitability
from counterplay_services.storage.games import GameStore
from counterplay_services.work import Context, Work

_SMALL_PASS = 1_000_000  # additions; this much work is quicker than queueing it


def _given_mixtures(request: MeasureRequest, size: int) -> Profile | None:
    if not request.HasField("mixtures"):
        return None
    first, second = (
        checked_policy(Treeplex.simplex(size), m, "a mixture") for m in arrays.get_pair(request.mixtures)
    )
    return first, second


def method_of(request: MeasureRequest) -> Method:
    """Refuses an unknown judge or device."""
    check_device(request.device)
    judge = None
    if request.judge or request.judge_steps:
        judge = judges.chosen(request.judge or judges.STANDARD.name, options.given(request, "judge_steps"))
    return Method(request.shared, judge, request.device, request.seed, exact=request.judge == judges.EXACT)


def prepare_measure(request: MeasureRequest, game_store: GameStore) -> Work:
    options.settle(request)
    game, size, method = game_store.get(request.game), members.count(request.members), method_of(request)
    mixtures = _given_mixtures(request, size)
    judged = method.judge_for(game, size, most_drawn(size, mixtures)) is not None
    # Tables are checked at once. Networks wait for the worker, which is the one to load torch.
    read = partial(members.as_policies, request.members, game, vectors=game_store.vectors)
    tables = [] if members.has_networks(request.members) else read()

    def run(context: Context) -> Result:
        policies = tables or read(method.device if judged else "cpu")
        result = Result()
        put_exploitability(
            result.exploitability, measure(game, policies, context.clock(), mixtures, method), game
        )
        return result

    # The form of a game that has no table of its information sets takes seconds just to build.
    at_hand = game.has(View.MATRIX) or game.has_infoset_table
    small = bool(tables) and not judged and at_hand and game.form.size * size**2 <= _SMALL_PASS
    return Work(game.name, run, small, queue="training" if judged else "")
