"""The units in which solvers see payoffs.

Users mark a forbidden move with a huge penalty. Scaling by the whole range would shrink the rest of the game
below every tolerance, so the scale comes from the ordinary payoffs, and the outliers stay huge.
"""

from dataclasses import dataclass

import numpy as np

from counterplay_engine.kernel import Floats

# A payoff is an outlier if it is this many times further from the game's value than the ordinary ones are.
_OUTLIER_RATIO = 32.0
# Ties with rounding noise look like a tiny game with huge penalties, so in a game of everyday size
# differences below `_NOISE` are taken as noise.
_NOISE, _EVERYDAY_RANGE = 1e-5, 1e3
_FAR_FROM_VALUE = 1e4
_LARGEST_NORMALISED = 1e300  # so that sums of them stay finite


@dataclass(frozen=True)
class Units:
    """The map from a game's own payoffs to normalised ones, in which the ordinary payoffs span [-1, 1]."""

    centre: float
    scale: float

    @classmethod
    def between(cls, lowest: float, highest: float) -> "Units":
        return cls(highest / 2 + lowest / 2, highest / 2 - lowest / 2 or 1.0)

    @classmethod
    def spanning(cls, payoffs: Floats) -> "Units":
        return cls.between(float(payoffs.min()), float(payoffs.max()))

    @classmethod
    def around(cls, payoffs: Floats, low: float, high: float) -> "Units":
        """The units that leave out the outliers, for a game whose value is about `low` to `high`."""
        lowest, highest = float(payoffs.min()), float(payoffs.max())
        if highest - lowest <= _OUTLIER_RATIO * (high - low):
            return cls.between(lowest, highest)
        distinct = np.unique(payoffs)
        distances = np.maximum(low - distinct, distinct - high)
        telling = np.sort(distances[distances > (_NOISE if highest - lowest <= _EVERYDAY_RANGE else 0.0)])
        if not telling.size:
            return cls.between(lowest, highest)
        # The lower quartile stays ordinary even if most payoffs are penalties. If all that lie outside the
        # value's range are, then that range is the game's size.
        size = float(telling[(telling.size - 1) // 4])
        if high - low > _NOISE and telling[0] > _OUTLIER_RATIO * (high - low):
            size = 0.0
        ordinary = cls.spanning(distinct[distances <= _OUTLIER_RATIO * max(size, high - low)])
        if abs(ordinary.centre) > _FAR_FROM_VALUE * max(abs(low), abs(high), 1.0):
            # All payoffs but the value are huge. Measured from their midpoint, it would lose its digits.
            return cls(low / 2 + high / 2, 2 * ordinary.scale)
        return cls(ordinary.centre, max(ordinary.scale, (highest / 2 - lowest / 2) / _LARGEST_NORMALISED))

    def normalise(self, payoffs: Floats) -> Floats:
        return (payoffs - self.centre) / self.scale

    def payoff(self, normalised: float) -> float:
        return self.centre + self.scale * normalised
