"""Judging a policy that is Python code. It cannot be sent anywhere, so this runs in the caller's own thread."""

import numpy as np

from counterplay_api import options
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest
from counterplay_engine.clock import Clock
from counterplay_engine.games import openspiel_rules
from counterplay_engine.training.neural.judge import verdict
from counterplay_engine.training.neural.outsider import Ask, Outsider
from counterplay_engine.training.neural.simulators.states import StateSimulator
from counterplay_engine.training.neural.world import one_thread
from counterplay_services.solver.measuring import chosen_judge
from counterplay_services.solver.members import open_world
from counterplay_services.solver.messages import put_exploitability
from counterplay_services.storage.games import GameStore


def judge(request: MeasureRequest, ask: Ask, game_store: GameStore) -> Result:
    options.settle(request)
    game, result = game_store.get(request.game), Result()
    chosen = chosen_judge(request)
    with one_thread():
        # The responder sees what it would against a network, so that the two figures compare.
        usual = open_world(game, request.device).simulator
        simulator = StateSimulator(openspiel_rules.load(game.name), game.units, usual.encoding, usual.device)
        found = verdict(Outsider(simulator, ask), chosen, np.random.default_rng(request.seed), Clock())
    put_exploitability(result.exploitability, found, game)
    return result
