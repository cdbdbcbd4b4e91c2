"""Measuring a policy that is Python code. It cannot be sent anywhere, so this runs in the caller's own thread."""

from counterplay_api import options
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest
from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.exploitability import measure
from counterplay_engine.evaluation.judges import STANDARD
from counterplay_engine.policies.callables import StateCallablePolicy, StateFunction
from counterplay_services.solver.measuring import method_of
from counterplay_services.solver.messages import put_exploitability
from counterplay_services.storage.games import GameStore


def judge(request: MeasureRequest, function: StateFunction, game_store: GameStore) -> Result:
    """Always by a judge, as a large game has too many information sets to ask about one by one."""
    method = method_of(options.settle(request))
    method = method._replace(judge=method.judge or STANDARD, shared=False)  # one policy has nothing to share
    game, result = game_store.get(request.game), Result()
    found = measure(game, [StateCallablePolicy(function)], Clock(), method=method)
    put_exploitability(result.exploitability, found, game)
    return result
