"""Running each kind of work once on a tiny game, which compiles or loads its kernels ahead of need."""

import sys
import tempfile

import numpy as np

from counterplay_api import arrays, services
from counterplay_api.v1 import games_pb2, portfolios_pb2, solver_pb2, training_pb2
from counterplay_api.v1.common_pb2 import GameRef
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.games import GameStore
from counterplay_services.tasks import KINDS
from counterplay_services.work import Context


def warm(*queues: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        game_store = GameStore(Artifacts(folder))

        def run(kind: str, request: object) -> GameRef:
            return KINDS[kind].prepare(request, game_store).run(Context()).game.ref

        matrix, tree = (run("game", games_pb2.LoadGameRequest(name=name)) for name in ("rps", "kuhn_poker"))
        if "solver" in queues:
            for method in ("lp", "dcfr", "rnad"):
                run("solve", solver_pb2.SolveRequest(game=tree, method=method))
            run("solve", solver_pb2.SolveRequest(game=matrix))
            measure = solver_pb2.MeasureRequest(game=matrix)
            thirds = game_store.get(matrix).form.uniform()[0][None].repeat(2, axis=0)
            arrays.put_pair(measure.members.policies, (thirds, thirds))
            run("measure", measure)
        if "portfolios" in queues:
            for method in ("optimal", "pure", "gct"):
                wanted = portfolios_pb2.PortfolioOptions(k=2, method=method, gradients=100)
                run("portfolio", portfolios_pb2.ConstructRequest(game=matrix, options=wanted))
            from counterplay_engine.portfolios.methods.local_search import climb

            climb(np.eye(2), np.eye(2), np.zeros((1, 5)))  # only a degenerate game would reach it
        if "training" in queues:
            for meta_solver in ("nash", "prd", "alpharank"):
                run("train", training_pb2.TrainRequest(game=tree, members=5, meta_solver=meta_solver))


if __name__ == "__main__":
    print("Compiling the kernels, which is done once...", file=sys.stderr)
    warm(*services.QUEUES)
