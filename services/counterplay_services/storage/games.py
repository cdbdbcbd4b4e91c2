"""Games that have been loaded, kept as artifacts under an id that their content fixes."""

import functools
import hashlib
import re

from counterplay_api import arrays, tensors
from counterplay_api.errors import InvalidInput, NotFound
from counterplay_api.v1 import common_pb2, results_pb2
from counterplay_engine.games import archive
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.matrix import MatrixGame
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.vectors import VectorStore

_CARRIED_CELLS = 32_768  # a matrix this small travels in each request, and is never stored


def identify(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def matrix_from(message: common_pb2.Matrix) -> MatrixGame:
    labels = list(message.row_labels), list(message.column_labels)
    return MatrixGame(arrays.get(message.payoffs).astype(float), message.name or "matrix", labels)


def describe(game: Game, ref: common_pb2.GameRef | None = None) -> results_pb2.Game:
    message = results_pb2.Game(ref=ref, name=game.name, kind=game.kind, openspiel=game.openspiel)
    if game.has(View.SEQUENCE_FORM):
        message.actions.extend(game.policy_lengths)
    if game.has(View.MATRIX):
        message.row_labels.extend(game.matrix.labels[0])
        message.column_labels.extend(game.matrix.labels[1])
    return message


class GameStore:
    def __init__(self, artifacts: Artifacts) -> None:
        self._artifacts = artifacts
        self.vectors = VectorStore(artifacts)  # policies in those games
        self._read = functools.lru_cache(maxsize=4)(self._read_artifact)

    def _read_artifact(self, game_id: str) -> Game:
        if not (re.fullmatch("[0-9a-f]{32}", game_id) and self.has(game_id)):
            raise NotFound(f"there is no stored game {game_id!r}; load the game again")
        return archive.from_arrays(tensors.load(self._artifacts.read(f"games/{game_id}")))

    def has(self, game_id: str) -> bool:
        return self._artifacts.exists(f"games/{game_id}")

    def get(self, ref: common_pb2.GameRef) -> Game:
        if not ref.WhichOneof("game"):
            raise InvalidInput("the request names no game")
        return self._read(ref.id) if ref.id else matrix_from(ref.matrix)

    def put(self, game: Game, game_id: str = "") -> common_pb2.GameRef:
        ref = common_pb2.GameRef()
        if game.has(View.MATRIX) and game.matrix.payoffs.size <= _CARRIED_CELLS:
            rows, columns = game.matrix.labels
            ref.matrix.MergeFrom(common_pb2.Matrix(name=game.name, row_labels=rows, column_labels=columns))
            arrays.put(ref.matrix.payoffs, game.matrix.payoffs)
            return ref
        content = tensors.save(game.to_arrays())
        ref.id = game_id or identify(content)
        if not self.has(ref.id):
            self._artifacts.write(f"games/{ref.id}", content)
        return ref
