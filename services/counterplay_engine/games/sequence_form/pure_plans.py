"""Counting and listing the pure plans of a treeplex."""

import numpy as np

from counterplay_engine.games.sequence_form.treeplex import Treeplex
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
