"""Reading a portfolio from a file."""

import numpy as np

from counterplay_api.errors import InvalidInput
from counterplay_api.v1.portfolios_pb2 import (
    EvaluateRequest,
)
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.kernel import Floats
from counterplay_services.games.tasks import read_file


def rows_in_file(request: EvaluateRequest, game: Game) -> Floats:
    """Where both have labels, columns are matched to actions by them."""
    table = read_file(request.file)
    if not isinstance(table, MatrixGame):
        raise InvalidInput(
            f"{table.name} holds a tree, but a portfolio is a table with a strategy in each row"
        )
    given = list(table.labels[1])
    wanted = list(game.labels[request.player - 1]) if isinstance(game, MatrixGame) else []
    if not given or not wanted or given == wanted:
        return table.payoffs
    if sorted(given) != sorted(wanted) or len(set(given)) < len(given):
        raise InvalidInput(f"{table.name}: the columns' labels are not player {request.player}'s actions")
    return table.payoffs[:, np.argsort(given)[np.argsort(np.argsort(wanted))]]
