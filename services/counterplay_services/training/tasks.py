"""The Training service."""

import numpy as np

from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.equilibria.response import exploitability
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.game import Game
from counterplay_engine.training import loop
from counterplay_engine.training.exact import FIRST_MEMBERS, ExactOracle
from counterplay_engine.training.meta_solvers import META_SOLVERS
from counterplay_services.solver import members
from counterplay_services.solver.messages import put_exploitability
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.training import options as training_options
from counterplay_services.work import Context, Work

_MAX_TABULATED = 30_000_000  # past this many probabilities, a neural population comes as networks alone


def run_title(game: Game, request: TrainRequest, device: str) -> str:
    where = "" if device == "auto" else f" on {device}"
    return f"{game.name}, {request.algorithm}, {request.oracle} oracle{where}, seed {request.seed}"


def _run_to_end(run: loop.Run, game: Game, request: TrainRequest, context: Context) -> Result:
    if saved := context.restore():
        run.restore(saved)
    for point in run.rounds():
        context.checkpoint(run.save(), run.done, results_pb2.Point(**point._asdict()))
    result = Result(game=describe(game))
    message = result.population
    message.algorithm, message.oracle, message.device = request.algorithm, request.oracle, "cpu"
    message.curve.extend(results_pb2.Point(**point._asdict()) for point in run.curve)
    put_exploitability(message.exploitability, run.measurement, game)
    arrays.put(message.payoffs, np.asarray(game.units.centre + game.units.scale * run.oracle.payoffs))
    return result


def _put_tabular(
    message: results_pb2.Population, population: Population, game: Game, request: TrainRequest
) -> None:
    meta_policy = population.mix(META_SOLVERS[request.meta_solver](population.payoffs))
    message.meta_exploitability = game.units.scale * exploitability(game.form, meta_policy)
    arrays.put_pair(message.policy, population.mix(population.measure().mixtures))
    if request.oracle == "ppo" and len(population.payoffs) * population.plans[0].width > _MAX_TABULATED:
        return
    for seat, policies in enumerate((message.first_members, message.second_members)):
        for name, array in population.policies(seat)._asdict().items():
            arrays.put(getattr(policies, name), array)
        arrays.put(policies.widths, game.form.treeplexes[seat].widths)


def _train_exactly(game: Game, request: TrainRequest, context: Context) -> Result:
    given = request.HasField("initial_members")
    first = (
        members.as_vectors(request.initial_members, game)
        if given
        else [FIRST_MEMBERS[request.initial](game.form)]
    )
    oracle = ExactOracle(game.form, first)
    result = _run_to_end(
        loop.Run(oracle, training_options.settings(request), game.units), game, request, context
    )
    _put_tabular(result.population, oracle.population, game, request)
    return result


def _train_networks(game: Game, request: TrainRequest, context: Context) -> Result:
    from counterplay_engine.training.neural.oracle import NeuralOracle
    from counterplay_engine.training.neural.referees import ExactReferee
    from counterplay_engine.training.neural.world import one_thread

    with one_thread():
        world = members.open_world(game, request.device)
        context.retitle(run_title(game, request, str(world.simulator.device)))
        first = (
            members.as_networks(request.initial_members, world) if request.HasField("initial_members") else []
        )
        oracle = NeuralOracle(
            world, training_options.neural_settings(request), first, request.seed, context.clock()
        )
        result = _run_to_end(
            loop.Run(oracle, training_options.settings(request), game.units), game, request, context
        )
    message = result.population
    message.device = str(world.simulator.device)
    members.put_networks(message.networks, oracle.roster.members, world)
    if isinstance(oracle.referee, ExactReferee):
        _put_tabular(message, oracle.referee.population, game, request)
    else:
        message.table_episodes = oracle.referee.episodes
        message.table_stderr = game.units.scale / request.table_episodes**0.5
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
        if given.HasField("policies"):
            members.as_vectors(given, game)
    train = _train_exactly if request.oracle == "exact" else _train_networks
    title = run_title(game, request, "cpu" if request.oracle == "exact" else request.device)
    return Work(title, lambda context: train(game, request, context))
