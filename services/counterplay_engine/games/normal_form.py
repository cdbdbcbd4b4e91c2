"""The reduced normal form of a small tree game."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import LimitError
from counterplay_engine.games.form import SEATS
from counterplay_engine.games.matrix import MAX_CELLS, MatrixGame, check_shape
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.games.treeplex import Treeplex
from counterplay_engine.kernel import Floats


def count_plans(treeplex: Treeplex) -> float:
    counts = [1.0] * treeplex.sequences
    for i in reversed(range(treeplex.parent.size)):
        counts[treeplex.parent[i]] *= sum(counts[treeplex.start[i] : treeplex.start[i + 1]])
    return counts[0]


def pure_plans(treeplex: Treeplex) -> Floats:
    """(plans, sequences)."""
    plans = np.eye(1, treeplex.sequences)
    for first, width, parent in zip(treeplex.start, treeplex.widths, treeplex.parent, strict=False):
        plans = np.repeat(plans, np.where(plans[:, parent] > 0, int(width), 1), axis=0)
        arriving = np.flatnonzero(plans[:, parent])
        plans[arriving, first + np.arange(arriving.size) % width] = 1.0
    return plans


def reduce_to_matrix(tree: TreeGame) -> MatrixGame:
    form = tree.form
    counts = [count_plans(treeplex) for treeplex in form.treeplexes]
    if max(counts) * max(treeplex.sequences for treeplex in form.treeplexes) > MAX_CELLS:
        raise LimitError(f"{tree.name} has too many pure strategies for a normal form; use a smaller game")
    check_shape(*map(int, counts))
    plans = [pure_plans(treeplex) for treeplex in form.treeplexes]
    normalised = plans[0] @ (form.payoffs[0].to_scipy(plans[1].shape[1]) @ plans[1].T)
    actions = [np.array([label for infoset in seat for label in infoset.labels]) for seat in tree.infosets()]
    rows, columns = (["/".join(actions[seat][plan[1:] > 0]) for plan in plans[seat]] for seat in SEATS)
    return MatrixGame(tree.units.centre + tree.units.scale * normalised, tree.name, (rows, columns))


def normal_form(game: str = "kuhn_poker") -> MatrixGame:
    """The reduced normal form of a small OpenSpiel game."""
    from counterplay_engine.games import openspiel

    return reduce_to_matrix(openspiel.compile_tree(openspiel.load(game), Clock()))
