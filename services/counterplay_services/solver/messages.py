"""The Solver service's results, as messages."""

from counterplay_api import arrays
from counterplay_api.v1 import results_pb2
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.game import Game


def put_exploitability(message: results_pb2.Exploitability, found: Measurement, game: Game) -> None:
    message.value, message.stderr = game.units.scale * found.value, game.units.scale * found.stderr
    message.error_bound = game.units.scale * found.error_bound
    message.kind = "estimate" if found.judge else found.bound or "exact"
    if found.upper_bound is not None:
        message.upper_bound = game.units.scale * found.upper_bound
    if found.lower_bound is not None:
        message.lower_bound = game.units.scale * found.lower_bound
    message.judge, message.judge_steps = found.judge, found.judge_steps
    arrays.put_pair(message.mixtures, found.mixtures)
