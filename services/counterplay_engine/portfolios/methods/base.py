"""What a method of construction is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from counterplay_engine.clock import Clock
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.population import PopulationSource
from counterplay_engine.portfolios.problem import Problem


@dataclass(frozen=True)
class Settings:
    """Their defaults, limits and meanings belong to the API."""

    seed: int
    normalisation: str
    gradients: int
    scale: float
    grounding: str
    grounding_epsilon: float  # in the game's units
    population: PopulationSource = field(default_factory=PopulationSource)


class Construction(NamedTuple):
    portfolio: Floats  # (k, policy length)
    lower_bound: float = 0.0  # on the pessimistic cost of any portfolio of the method's kind and this size
    margin: float = 0.0  # the certificate's τ, where there is one


Build = Callable[[Problem, int, Settings, Clock], Construction]
