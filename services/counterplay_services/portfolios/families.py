"""What differs between portfolios in a matrix and in a tree."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from counterplay_api.errors import InvalidInput
from counterplay_engine.clock import Clock
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import evaluate, methods
from counterplay_engine.portfolios.problem import Found, Problem, Settings
from counterplay_engine.portfolios.trees import evaluate as tree_evaluate
from counterplay_engine.portfolios.trees import methods as tree_methods
from counterplay_engine.portfolios.trees.problem import TreeProblem
from counterplay_services.portfolios import compression


class Family(NamedTuple):
    methods: Mapping[str, Callable[[Any, int, Settings, Clock], Found]]
    method: str  # the default
    evaluate: Callable[[Any, Floats, Clock, str], evaluate.Evaluation]
    utilities: Mapping[str, object]
    utility: str  # the default, which constructions also report


MATRIX = Family(methods.METHODS, "optimal", evaluate.evaluate, evaluate.UTILITIES, "pessimistic")
TREE = Family(tree_methods.METHODS, "search", tree_evaluate.evaluate, tree_evaluate.UTILITIES, "cfr+")


def family_of(game: Game) -> Family:
    if not isinstance(game, MatrixGame | TreeGame):
        raise InvalidInput(f"{game.lacking(View.SEQUENCE_FORM)}, and compress that population")
    return MATRIX if isinstance(game, MatrixGame) else TREE


def problem_of(game: Game, player: int, clock: Clock, population: Floats | None = None, seed: int = 0) -> Any:
    if isinstance(game, MatrixGame):
        return Problem.of(game, player - 1)
    assert isinstance(game, TreeGame)
    return TreeProblem(
        game, player - 1, clock, partial(compression.trained, game, player - 1, population, seed)
    )
