"""Either kind of game. Both offer `name`, `units` and the sequence form as `form`."""

from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame

Game = MatrixGame | TreeGame
