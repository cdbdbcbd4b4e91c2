"""The Training service."""

from typing import Any

import numpy as np

from counterplay_api import arrays, migration
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.game import Game
from counterplay_engine.learning.devices import Placement, one_thread, place_run
from counterplay_engine.policies.base import Policy
from counterplay_engine.training import algorithms
from counterplay_engine.training.loop import Run
from counterplay_engine.training.runs import ExactRun, ppo_run
from counterplay_services.solver import members
from counterplay_services.solver.messages import put_exploitability, put_responder
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.training import options as training_options
from counterplay_services.work import Context, Work

_MAX_TABULATED = 30_000_000  # past this many probabilities, a neural population comes as networks alone


def run_title(game: Game, request: TrainRequest, device: str, reason: str = "") -> str:
    where = "" if device == "auto" else f" on {device}"
    title = f"{game.name}, {request.algorithm}, {request.oracle} oracle{where}, seed {request.seed}"
    return f"{title} ({reason})" if reason else title


def place(game: Game, request: TrainRequest) -> Placement:
    """Where this machine would train the request's networks."""
    steps = request.steps or request.members * request.phase_steps
    plays_self = algorithms.find(request.algorithm, request.ablation).plays_self
    return place_run(request.device, game, steps if plays_self else 0)


def _put_members(message: results_pb2.Population, plans: Population) -> None:
    for seat, policies in enumerate((message.first_members, message.second_members)):
        for name, array in plans.policies(seat)._asdict().items():
            arrays.put(getattr(policies, name), array)
        arrays.put(policies.widths, plans.form.treeplexes[seat].widths)


def _curve(run: Run[Any]) -> list[results_pb2.Point]:
    return [results_pb2.Point(**point._asdict()) for point in run.curve]


def _run_to_end(run: Run[Any], game: Game, request: TrainRequest, context: Context) -> Result:
    if saved := context.restore():
        run.restore(migration.upgrade_checkpoint(saved))
    for _ in run.rounds():
        context.checkpoint(run.save(), run.done, _curve(run))
    result = Result(game=describe(game))
    message = result.population
    message.algorithm, message.oracle, message.device = request.algorithm, request.oracle, "cpu"
    message.curve.extend(_curve(run))
    put_exploitability(message.exploitability, run.measurement, game)
    arrays.put(message.payoffs, np.asarray(game.units.centre + game.units.scale * run.oracle.payoffs))
    if (meta_exploitability := run.meta_exploitability()) is not None:
        message.meta_exploitability = meta_exploitability
    if (plans := run.oracle.plans) is not None:
        arrays.put_pair(message.policy, plans.mix(run.measurement.mixtures))
        if request.oracle == "exact" or len(plans.payoffs) * game.policy_lengths[0] <= _MAX_TABULATED:
            _put_members(message, plans)
    return result


def _initial_members(game: Game, request: TrainRequest, device: str) -> list[Policy]:
    if not request.HasField("initial_members"):
        return []
    return members.as_policies(request.initial_members, game, device)


def _train_exactly(game: Game, request: TrainRequest, context: Context) -> Result:
    game.prepare(context.clock())
    first = _initial_members(game, request, "cpu") or request.initial
    return _run_to_end(ExactRun(game, training_options.settings(request), first), game, request, context)


def _train_networks(game: Game, request: TrainRequest, context: Context) -> Result:
    device, reason = place(game, request)
    context.retitle(run_title(game, request, str(device), reason))
    settings, ppo = training_options.settings(request), training_options.ppo_settings(request)
    with one_thread():
        run = ppo_run(
            game, settings, ppo, _initial_members(game, request, str(device)), device, context.clock()
        )
        result = _run_to_end(run, game, request, context)
    message = result.population
    message.device = str(device)
    members.put_networks(message.networks, run.oracle.stored_members())
    if run.measurement.judge:  # from the evaluator, as a restored measurement has no responder
        put_responder(message.exploitability, run.oracle.evaluator.responder)
    if episodes := run.oracle.evaluator.episodes:
        message.table_episodes = episodes
        message.table_stderr = game.units.scale * run.oracle.evaluator.stderr
    return result


def prepare_train(request: TrainRequest, game_store: GameStore) -> Work:
    return prepare_on(game_store.get(request.game), request)


def prepare_on(game: Game, request: TrainRequest) -> Work:
    training_options.complete(request, game)
    if request.HasField("initial_members"):
        given = request.initial_members
        if members.count(given) > training_options.settings(request).members:
            raise InvalidInput(
                f"the run starts with {members.count(given)} members, so raise members to at least that"
            )
        if not members.has_networks(given):  # those wait for the worker, which is the one to load torch
            members.as_policies(given, game)
    train = _train_exactly if request.oracle == "exact" else _train_networks
    title = run_title(game, request, "cpu" if request.oracle == "exact" else request.device)
    return Work(title, lambda context: train(game, request, context))
