"""Checking the policies that users bring."""

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats, Indices, kernel

# Each typed probability may be rounded to two decimals, but no sum may be further out than the cap.
_ROUNDING_EACH, _ROUNDING_CAP = 0.00501, 0.05


@kernel
def _rescale(treeplex: Treeplex, policy: Floats, out: Floats) -> int:
    """Make each set's probabilities sum to exactly 1. Returns the first set that is too far out, or -1."""
    start = treeplex.start
    for i in range(start.size - 1):
        first, last = start[i] - 1, start[i + 1] - 1
        total = 0.0
        for a in range(first, last):
            if not policy[a] >= -1e-9:
                return i
            total += max(policy[a], 0.0)
        if not abs(total - 1.0) <= min(_ROUNDING_EACH * (last - first), _ROUNDING_CAP):
            return i
        for a in range(first, last):
            out[a] = max(policy[a], 0.0) / total
    return -1


def checked_policy(treeplex: Treeplex, policy: Floats, what: str) -> Floats:
    """The policy with rounding removed. `what` names it in an error."""
    if policy.shape != (treeplex.sequences - 1,):
        sets = f" over {treeplex.parent.size} information sets" if treeplex.parent.size > 1 else ""
        raise InputError(
            f"{what} has {policy.size} probabilities, but that player has {treeplex.sequences - 1} actions{sets}"
        )
    out = np.empty(policy.size)
    wrong = _rescale(treeplex, np.ascontiguousarray(policy, float), out)
    if wrong >= 0:
        part = policy[treeplex.start[wrong] - 1 : treeplex.start[wrong + 1] - 1]
        where = f" at information set {wrong}" if treeplex.parent.size > 1 else ""
        raise InputError(
            f"{what} is not a distribution{where}: its probabilities sum to {part.sum():.6g} and the "
            f"smallest is {part.min():.6g}; they must be at least 0 and sum to 1"
        )
    return out


def checked_sparse_policy(treeplex: Treeplex, positions: Indices, values: Floats, what: str) -> Floats:
    """A policy from some of its entries. It is uniform at an information set that has none."""
    length = treeplex.sequences - 1
    if positions.dtype != np.uint32 or positions.shape != values.shape or positions.max(initial=0) >= length:
        raise InputError(f"{what} needs a position below {length:,} for each of its probabilities")
    if not ((values >= 0) & (values <= 1 + _ROUNDING_EACH)).all():
        raise InputError(f"{what} has a probability that is not from 0 to 1")
    weights = np.zeros(length + 1)
    weights[positions + 1] = values
    return treeplex.policy(weights)
