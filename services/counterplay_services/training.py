"""The Training service."""

import numpy as np

from counterplay_api import arrays, options
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.equilibria.response import exploitability
from counterplay_engine.errors import choose
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.training import loop
from counterplay_engine.training.exact import FIRST_MEMBERS, ExactOracle
from counterplay_engine.training.meta_solvers import META_SOLVERS
from counterplay_engine.training.population import Population
from counterplay_engine.training.settings import Settings
from counterplay_services.desk import Servicer
from counterplay_services.storage.library import Library, describe
from counterplay_services.work import Context, Work, prepare


def _put_members(message: results_pb2.Policies, population: Population, seat: int) -> None:
    for name, array in population.policies(seat)._asdict().items():
        arrays.put(getattr(message, name), array)
    arrays.put(message.widths, population.form.treeplexes[seat].widths)


def _result(game: Game, request: TrainRequest, run: loop.Run, population: Population) -> Result:
    result = Result(game=describe(game))
    message, mixtures = result.population, population.measure().mixtures
    message.algorithm, message.oracle, message.device = request.algorithm, request.oracle, "cpu"
    message.curve.extend(results_pb2.Point(**point._asdict()) for point in run.curve)
    message.exploitability.value, message.exploitability.kind = run.curve[-1].exploitability, "exact"
    meta_policy = population.mix(META_SOLVERS[request.meta_solver](population.payoffs))
    message.meta_exploitability = game.units.scale * exploitability(game.form, meta_policy)
    arrays.put_pair(message.exploitability.mixtures, mixtures)
    arrays.put_pair(message.policy, population.mix(mixtures))
    arrays.put(message.payoffs, np.asarray(game.units.centre + game.units.scale * population.payoffs))
    _put_members(message.first_members, population, 0)
    _put_members(message.second_members, population, 1)
    return result


def prepare_train(request: TrainRequest, library: Library) -> Work:
    options.settle(request)
    game = library.get(request.game)
    settings = Settings(
        algorithm=request.algorithm,
        meta_solver=request.meta_solver,
        members=request.members,
        candidates=request.candidates,
        seed=request.seed,
        target=options.given(request, "target"),
    )
    loop.check(settings)
    choose("oracle", request.oracle, {"exact": None})
    initial = request.initial or ("first" if isinstance(game, MatrixGame) else "uniform")
    first_member = choose("initial member", initial, FIRST_MEMBERS)

    def train(context: Context) -> Result:
        oracle = ExactOracle(game.form, first_member(game.form))
        run = loop.Run(oracle, settings, game.units)
        if saved := context.restore():
            run.restore(saved)
        for point in run.rounds():
            context.checkpoint(run.save(), run.done, results_pb2.Point(**point._asdict()))
        return _result(game, request, run, oracle.population)

    return Work(
        f"{game.name}, {request.algorithm}, {request.oracle} oracle on cpu, seed {request.seed}", train
    )


class TrainingServicer(Servicer):
    def Train(self, request: TrainRequest) -> Outcome:
        title, follower = prepare_train(request, self.desk.library).title, None
        if request.HasField("portfolio"):
            prepare("compress", request.portfolio, self.desk.library)
            follower = "compress", request.portfolio
        return Outcome(job=self.desk.board.submit("train", request, title, follower=follower))
