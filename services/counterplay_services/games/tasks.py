"""The Games service."""

from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import games_pb2
from counterplay_api.v1.common_pb2 import File, GameRef
from counterplay_api.v1.results_pb2 import Result
from counterplay_engine.games import files
from counterplay_engine.games.game import Game
from counterplay_engine.games.sources import named
from counterplay_services.storage.games import GameStore, describe, identify, matrix_from
from counterplay_services.work import Context, Work

_SMALL_FILE_BYTES = 100_000


def read_file(file: File) -> Game:
    return files.read(file.name, arrays.get(file.content).tobytes())


def _cache_id(name: str) -> str:
    key = named.cache_key(name)
    return identify(key.encode()) if key else ""


def load_named(name: str, game_store: GameStore, context: Context) -> tuple[Game, GameRef | None]:
    """The game, with its place in the game_store if it is one that is cached."""
    game_id = _cache_id(name)
    if game_id and game_store.has(game_id):
        return game_store.get(GameRef(id=game_id)), GameRef(id=game_id)
    game = named.load(name, context.clock())
    return game, game_store.put(game, game_id) if game_id and named.may_cache(name) else None


def prepare_game(request: games_pb2.LoadGameRequest, game_store: GameStore) -> Work:
    source = request.WhichOneof("source")

    def run(context: Context) -> Result:
        ref = None
        if source == "name":
            game, ref = load_named(request.name, game_store, context)
        else:
            game = read_file(request.file) if source == "file" else matrix_from(request.matrix)
        return Result(game=describe(game, ref or game_store.put(game)))

    if source == "name":
        game_id = _cache_id(request.name)
        return Work(request.name, run, small=bool(game_id) and game_store.has(game_id))
    if source == "file":
        packed = request.file.name.lower().endswith((".xlsx", ".npz"))
        return Work(request.file.name, run, small=not packed and request.ByteSize() < _SMALL_FILE_BYTES)
    if source == "matrix":
        return Work("matrix", run, small=True)
    raise InvalidInput("give the game as a name, a matrix or a file")
