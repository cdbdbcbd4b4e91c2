"""From a Result message to the object that a user holds."""

from collections.abc import Callable
from typing import Any

from counterplay.games import Game
from counterplay.population import Population
from counterplay.results import Equilibrium, Evaluation, Exploitability, Portfolio
from counterplay.study import Study
from counterplay.transport import Transport
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.games_pb2 import DescribeGameRequest, GameDetails

_DECODERS: dict[str | None, Callable[[results_pb2.Result, Game], Any]] = {
    None: lambda result, game: game,
    "exploitability": lambda result, game: Exploitability.of(result.exploitability),
    "equilibrium": Equilibrium.of,
    "evaluation": Evaluation.of,
    "portfolio": Portfolio.of,
    "population": Population.of,
    "study": Study.of,
}


def decode(result: results_pb2.Result, transport: Transport, game: Game | None = None) -> Any:
    def fetch_details() -> GameDetails:
        if result.game.ref.HasField("matrix"):
            return GameDetails(payoffs=result.game.ref.matrix.payoffs)
        details: GameDetails
        (details,) = transport.stream("games", "DescribeGame", DescribeGameRequest(game=result.game.ref))
        return details

    return _DECODERS[result.WhichOneof("result")](result, game or Game(result.game, fetch_details))
