"""Batches of information sets, as a policy sees them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.kernel import Bools

ABSENT = -1  # in place of a number, where there is no such thing

Features = NDArray[np.float32]


class Observations(NamedTuple):
    features: Features  # (sets, features): OpenSpiel's information-state tensors
    legal: Bools  # (sets, actions); a policy vector lists each set's legal actions in this order
