"""Games with native code. Each is one file, and one line of the registry."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from counterplay_engine.games.units import Units

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator


def _goofspiel(rules: Any, units: Units, device: "torch.device") -> "Simulator":
    from counterplay_engine.games.native.goofspiel import GoofspielSimulator

    return GoofspielSimulator(rules, units, device)


# By OpenSpiel's short name. They stand in for the general simulators, in compiled trees and large games alike.
SIMULATORS: dict[str, Callable[[Any, Units, "torch.device"], "Simulator"]] = {"goofspiel": _goofspiel}
