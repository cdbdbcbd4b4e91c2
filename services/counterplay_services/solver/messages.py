"""The Solver service's results, as messages."""

from counterplay_api import arrays
from counterplay_api.v1 import results_pb2
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.game import Game
from counterplay_engine.policies.base import Policy
from counterplay_services.solver.members import put_networks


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
    message.still_gaining = found.still_gaining
    if found.seat_values:
        (first, second), units = found.seat_values, game.units
        message.seat_values[:] = [units.scale * first + units.centre, units.scale * second - units.centre]
    if found.judge:
        put_responder(message, found.responder)


def put_responder(message: results_pb2.Exploitability, responder: Policy | None) -> None:
    """A judge's, in place of any that is there."""
    from counterplay_engine.evaluation.responders import TRACE_RATE, ResponderPolicy  # it loads torch

    if isinstance(responder, ResponderPolicy):
        message.responder.CopyFrom(results_pb2.Responder(trace_rate=TRACE_RATE))
        for name, stored in responder.stored().items():
            put_networks(getattr(message.responder, name), stored)
