"""Turning a batched policy into the policy vectors of a sequence form."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.sequence_form.treeplex import Treeplex

if TYPE_CHECKING:
    from torch import Tensor

# From the simulator's features (n, features), the legal actions (n, actions) as booleans, and the seat, to
# each action's probability, (n, actions). A game may call it on as many chunks as it likes.
Probabilities = Callable[["Tensor", "Tensor", int], "Tensor"]

_NEGLIGIBLE = 1e-9  # far below single precision; dropping such probabilities keeps plans sparse


class Tabulation(NamedTuple):
    policies: Profile
    # A game may skip the information sets that the policy all but never reaches. Against any opponent, either
    # vector's normalised payoff is then within this bound of the policy's own.
    error: float = 0.0


def policy_vector(treeplex: Treeplex, probabilities: NDArray[Any]) -> NDArray[np.float64]:
    """Normalises each information set again, as single precision is too coarse for exact payoffs."""
    weights = np.append(1.0, probabilities)
    weights[weights < _NEGLIGIBLE] = 0.0
    return treeplex.policy(weights)


def state_after(rules: Any, history: Sequence[int]) -> Any:
    """The OpenSpiel state that a history leads to."""
    state, at = rules.new_initial_state(), 0
    while at < len(history):
        if state.is_simultaneous_node():
            state.apply_actions(history[at : at + 2])
            at += 2
        else:
            state.apply_action(history[at])
            at += 1
    return state
