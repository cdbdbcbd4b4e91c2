"""Reading a stored game, which `Game.to_arrays` wrote."""

from counterplay_engine.games.game import Game
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.named_arrays import Arrays


def from_arrays(arrays: Arrays) -> Game:
    if "payoffs" in arrays:
        return MatrixGame.from_arrays(arrays)
    if "infosets" in arrays:
        return TreeGame.from_arrays(arrays)
    if "native" in arrays:
        from counterplay_engine.games import native  # only here, as most commands need none of its modules

        return native.from_arrays(arrays)
    return LargeGame.from_arrays(arrays)
