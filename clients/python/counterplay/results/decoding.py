"""From a Result message to the object that a user holds."""

from collections.abc import Callable
from typing import Any

from counterplay import storage
from counterplay.games import Game
from counterplay.presentation.output import PathLike
from counterplay.results.equilibrium import Equilibrium
from counterplay.results.exploitability import Exploitability
from counterplay.results.population import Population
from counterplay.results.portfolio import Evaluation, Portfolio
from counterplay.results.study import Study
from counterplay.transport.protocol import Transport
from counterplay_api.v1 import results_pb2

_DECODERS: dict[str | None, Callable[[results_pb2.Result, Game], Any]] = {
    None: lambda result, game: game,
    "exploitability": lambda result, game: Exploitability.of(result.exploitability),
    "equilibrium": Equilibrium.of,
    "evaluation": Evaluation.of,
    "portfolio": Portfolio.of,
    "population": Population.of,
    "study": Study.of,
}


def decode(result: results_pb2.Result, transport: Transport | None, game: Game | None = None) -> Any:
    return _DECODERS[result.WhichOneof("result")](result, game or Game(result.game, transport))


def load(path: PathLike) -> Any:
    """A result from the file that its `save` wrote. It needs no client."""
    saved = storage.read(path)
    return decode(saved.result, None, Game(saved.result.game, None, saved.details))
