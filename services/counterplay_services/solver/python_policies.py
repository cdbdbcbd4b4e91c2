"""Measuring a policy that is Python code. It cannot be sent anywhere, so this runs in the caller's own thread."""

from typing import Any

from counterplay_api import options
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest
from counterplay_engine.evaluation.exploitability import measure
from counterplay_engine.games.game import View
from counterplay_engine.policies.callables import CallablePolicy, StateCallablePolicy
from counterplay_services.solver.measuring import method_of
from counterplay_services.solver.messages import put_exploitability
from counterplay_services.storage.games import GameStore
from counterplay_services.work import Context


def measure_function(request: MeasureRequest, function: Any, batched: bool, game_store: GameStore) -> Result:
    """`function` takes a batch of observations, or else one OpenSpiel state."""
    method = method_of(options.settle(request))._replace(shared=False)  # one policy has nothing to share
    game, result = game_store.get(request.game), Result()
    if not game.has(View.SIMULATOR):
        raise InvalidInput(
            f"{game.name} is a matrix, which has no observations; give the policy as two vectors"
        )
    policy = CallablePolicy(function) if batched else StateCallablePolicy(function)
    put_exploitability(result.exploitability, measure(game, [policy], Context().clock(), method=method), game)
    return result
