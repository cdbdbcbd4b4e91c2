"""Any kind of game. Each offers `name`, `units` and the sequence form as `form`, which a large one refuses."""

from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame

Game = MatrixGame | TreeGame | LargeGame
