"""The Games service."""

from collections.abc import Iterable, Iterator

from counterplay_api import arrays, streams
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import games_pb2
from counterplay_api.v1.common_pb2 import File, GameRef
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.results_pb2 import Result
from counterplay_engine.games import files, named
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame
from counterplay_services.desk import Servicer
from counterplay_services.storage.library import Library, describe, identify, matrix_from
from counterplay_services.work import Context, Work

_SMALL_FILE_BYTES = 100_000


def read_file(file: File) -> Game:
    return files.read(file.name, arrays.get(file.content).tobytes())


def _cache_id(name: str) -> str:
    key = named.cache_key(name)
    return identify(key.encode()) if key else ""


def load_named(name: str, library: Library, context: Context) -> tuple[Game, GameRef | None]:
    """The game, with its place in the library if it is one that is cached."""
    game_id = _cache_id(name)
    if game_id and library.has(game_id):
        return library.get(GameRef(id=game_id)), GameRef(id=game_id)
    game = named.load(name, context.clock())
    return game, library.put(game, game_id) if game_id and named.may_cache(name) else None


def prepare_game(request: games_pb2.LoadGameRequest, library: Library) -> Work:
    source = request.WhichOneof("source")

    def run(context: Context) -> Result:
        ref = None
        if source == "name":
            game, ref = load_named(request.name, library, context)
        else:
            game = read_file(request.file) if source == "file" else matrix_from(request.matrix)
        return Result(game=describe(game, ref or library.put(game)))

    if source == "name":
        game_id = _cache_id(request.name)
        return Work(request.name, run, small=bool(game_id) and library.has(game_id))
    if source == "file":
        packed = request.file.name.lower().endswith((".xlsx", ".npz"))
        return Work(request.file.name, run, small=not packed and request.ByteSize() < _SMALL_FILE_BYTES)
    if source == "matrix":
        return Work("matrix", run, small=True)
    raise InvalidInput("give the game as a name, a matrix or a file")


class GamesServicer(Servicer):
    def LoadGame(self, pieces: Iterable[games_pb2.LoadGameRequest]) -> Outcome:
        return self.desk.accept("game", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))

    def DescribeGame(self, request: games_pb2.DescribeGameRequest) -> Iterator[games_pb2.GameDetails]:
        game, details = self.desk.library.get(request.game), games_pb2.GameDetails()
        if isinstance(game, MatrixGame):
            arrays.put(details.payoffs, game.payoffs)
        elif isinstance(game, TreeGame):
            for seat, infosets in enumerate(game.infosets()):
                for infoset, parent in zip(infosets, game.form.treeplexes[seat].parent.tolist(), strict=True):
                    details.infosets.add(player=seat + 1, parent=parent - 1, **infoset._asdict())
        yield details

    def ListGames(self, request: games_pb2.ListGamesRequest) -> games_pb2.ListGamesResponse:
        games = (
            games_pb2.NamedGame(name=name, description=about) for name, about in named.catalogue().items()
        )
        return games_pb2.ListGamesResponse(games=games)
