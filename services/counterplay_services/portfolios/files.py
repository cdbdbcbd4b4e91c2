"""Reading a portfolio from a file, and matching its columns to a player's actions."""

from counterplay_api import arrays, options
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.portfolios_pb2 import EvaluateRequest
from counterplay_engine.games.files import strategies
from counterplay_engine.games.game import Game
from counterplay_engine.kernel import Floats


def rows_in_file(request: EvaluateRequest, game: Game) -> Floats:
    """The (k, actions) strategies of `request.player`. If that is unset, it is set to whose they are."""
    name = request.file.name
    found = strategies.read(name, arrays.get(request.file.content).tobytes())
    if not request.HasField("player"):
        usual = int(options.of(EvaluateRequest)["player"].rule.preset)
        request.player = found.player or strategies.owner(found, game, usual)
    if (table := strategies.arranged(found, game, request.player)) is not None:
        return table
    other = 3 - request.player
    if strategies.arranged(found, game, other) is not None:
        raise InvalidInput(f"{name}: these are player {other}'s actions; pass player={other}")
    raise InvalidInput(
        f"{name}: its labels are not player {request.player}'s actions in {game.name}. If the portfolio is "
        f"meant for this game all the same, give its probabilities with no labels"
    )
