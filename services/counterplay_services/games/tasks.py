"""Loading a game from its name, a matrix, a file or a DataFrame."""

from dataclasses import replace

from counterplay_api import arrays, options
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import games_pb2
from counterplay_api.v1.common_pb2 import GameRef
from counterplay_api.v1.results_pb2 import Result
from counterplay_engine.games import files, tree_builder
from counterplay_engine.games.files import arrays as array_files
from counterplay_engine.games.files import delimited, frames
from counterplay_engine.games.files.layout import UNSTATED, Layout
from counterplay_engine.games.game import Game
from counterplay_engine.games.sources import named
from counterplay_services.storage.games import GameStore, describe, identify
from counterplay_services.work import Context, Work

_SMALL_FILE_BYTES = 100_000
_FRAME = "DataFrame"


def _read_file(request: games_pb2.LoadGameRequest, layout: Layout) -> Game:
    return files.read(request.file.name, arrays.get(request.file.content).tobytes(), layout)


def _read_matrix(request: games_pb2.LoadGameRequest, layout: Layout) -> Game:
    matrix = request.matrix
    game = array_files.to_game(
        arrays.get(matrix.payoffs), list(matrix.row_labels), list(matrix.column_labels)
    )
    return replace(game, name=matrix.name) if matrix.name else game


def _read_frame(request: games_pb2.LoadGameRequest, layout: Layout) -> Game:
    frame = request.frame
    with files.naming(_FRAME):
        if frame.HasField("csv"):
            return delimited.read_comma_separated(arrays.get(frame.csv).tobytes(), layout)
        values = arrays.get(frame.values).astype(float)
        return frames.read(values, list(frame.headings), list(frame.index), layout)


_READERS = {"file": _read_file, "matrix": _read_matrix, "frame": _read_frame}


def _cache_id(name: str) -> str:
    key = named.cache_key(name)
    return identify(f"{key}, compiler {tree_builder.REVISION}".encode()) if key else ""


def load_named(name: str, game_store: GameStore, context: Context) -> tuple[Game, GameRef | None]:
    """The game, with its place in the store if it is one that is cached."""
    game_id = _cache_id(name)
    if game_id and game_store.has(game_id):
        return game_store.get(GameRef(id=game_id)), GameRef(id=game_id)
    game = named.load(name, context.clock())
    return game, game_store.put(game, game_id) if game_id and named.may_cache(name) else None


def prepare_game(request: games_pb2.LoadGameRequest, game_store: GameStore) -> Work:
    source = request.WhichOneof("source")
    layout = Layout(
        **{name: options.given(request.layout, name) for name in options.of(games_pb2.TableLayout)}
    )
    if source in ("name", "matrix") and layout != UNSTATED:
        raise InvalidInput("header, labels and payoff describe a table in a file or a DataFrame; drop them")

    def run(context: Context) -> Result:
        ref = None
        if source == "name":
            game, ref = load_named(request.name, game_store, context)
        else:
            game = _READERS[source](request, layout)
        return Result(game=describe(game, ref or game_store.put(game)))

    if source == "name":
        game_id = _cache_id(request.name)
        return Work(request.name, run, small=bool(game_id) and game_store.has(game_id))
    if source == "file":
        packed = request.file.name.lower().endswith((".xlsx", ".npz"))
        return Work(request.file.name, run, small=not packed and request.ByteSize() < _SMALL_FILE_BYTES)
    if source == "frame":
        is_text = request.frame.HasField("csv")
        return Work(_FRAME, run, small=not is_text or request.ByteSize() < _SMALL_FILE_BYTES)
    if source == "matrix":
        return Work("matrix", run, small=True)
    raise InvalidInput("give the game as a name, a matrix, a file or a frame")
