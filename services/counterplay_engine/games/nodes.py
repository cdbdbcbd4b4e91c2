"""A compiled tree as arrays, for playing episodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.kernel import Floats, Indices, kernel

CHANCE, LEAF = 2, 3
MAX_NODES = 20_000_000


class Nodes(NamedTuple):
    """The tree itself, for playing episodes. The root is node 0, and a node's children are consecutive."""

    actor: NDArray[np.uint8]  # a seat, CHANCE or LEAF
    first_child: Indices
    children: Indices
    first_sequence: Indices  # at a decision: that of its first action
    odds: NDArray[np.float32]  # below a chance node: this outcome's probability
    payoff: NDArray[np.float32]  # at a leaf: normalised, to player 1


@kernel
def expectiminimax(nodes: Nodes, values: Floats) -> float:
    """The root's value if both players saw everything. `values` holds the leaves' payoffs, and is filled in."""
    for node in range(nodes.actor.size - 1, -1, -1):
        if nodes.actor[node] == LEAF:
            continue
        first = nodes.first_child[node]
        lowest, highest, mean, total = np.inf, -np.inf, 0.0, 0.0
        for child in range(first, first + nodes.children[node]):
            lowest, highest = min(lowest, values[child]), max(highest, values[child])
            mean += nodes.odds[child] * values[child]
            total += nodes.odds[child]
        if nodes.actor[node] == CHANCE:
            values[node] = min(max(mean / total, lowest), highest)
        else:
            values[node] = highest if nodes.actor[node] == 0 else lowest
    return float(values[0])
