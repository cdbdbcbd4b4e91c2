"""What an expansion rule is given, and what it returns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.games.form import Profile
from counterplay_engine.training.oracle import Oracle
from counterplay_engine.training.settings import Settings


class Round(NamedTuple):
    oracle: Oracle[Any]
    meta_strategy: Profile  # the meta-solver's mixtures for the current population
    settings: Settings
    rng: np.random.Generator


Expansion = Callable[[Round], Sequence[Any]]  # the new members, in the order to add them
