"""Judging a policy that is Python code. It cannot be sent anywhere, so this runs in the caller's own thread."""

import numpy as np

from counterplay_api import options
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.solver_pb2 import MeasureRequest
from counterplay_engine.clock import Clock
from counterplay_engine.games import openspiel
from counterplay_engine.training.neural.judge import verdict
from counterplay_engine.training.neural.outsider import Ask, Outsider
from counterplay_engine.training.neural.simulators.states import StateSimulator
from counterplay_engine.training.neural.world import one_thread
from counterplay_services.members import open_world
from counterplay_services.solver import chosen_judge, put_exploitability
from counterplay_services.storage.library import Library


def judge(request: MeasureRequest, ask: Ask, library: Library) -> Result:
    options.settle(request)
    game, result = library.get(request.game), Result()
    chosen = chosen_judge(request)
    with one_thread():
        # The responder sees what it would against a network, so that the two figures compare.
        usual = open_world(game, request.device).simulator
        simulator = StateSimulator(openspiel.load(game.name), game.units, usual.encoding, usual.device)
        found = verdict(Outsider(simulator, ask), chosen, np.random.default_rng(request.seed), Clock())
    put_exploitability(result.exploitability, found, game)
    return result
