"""The reduced normal form of a small tree game."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import LimitError
from counterplay_engine.games.matrix import MAX_CELLS, MatrixGame, check_shape
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.sequence_form.pure_plans import count_plans, pure_plans
from counterplay_engine.games.tree import TreeGame


def reduce_to_matrix(tree: TreeGame) -> MatrixGame:
    form = tree.form
    counts = [count_plans(treeplex) for treeplex in form.treeplexes]
    if max(counts) * max(treeplex.sequences for treeplex in form.treeplexes) > MAX_CELLS:
        raise LimitError(f"{tree.name} has too many pure strategies for a normal form; use a smaller game")
    check_shape(*map(int, counts))
    plans = [pure_plans(treeplex) for treeplex in form.treeplexes]
    normalised = plans[0] @ (form.to_scipy(0) @ plans[1].T)
    actions = [np.array([label for infoset in seat for label in infoset.labels]) for seat in tree.infosets()]
    rows, columns = (["/".join(actions[seat][plan[1:] > 0]) for plan in plans[seat]] for seat in SEATS)
    return MatrixGame(tree.units.centre + tree.units.scale * normalised, tree.name, (rows, columns))


def normal_form(game: str = "kuhn_poker") -> MatrixGame:
    """The reduced normal form of a small OpenSpiel game."""
    from counterplay_engine.games import openspiel_rules
    from counterplay_engine.games.sources import openspiel

    return reduce_to_matrix(openspiel.compile_tree(openspiel_rules.load(game), Clock()))
