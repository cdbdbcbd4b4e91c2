"""A caller's own Python policy, as an opponent that a judge can train against."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.errors import InputError
from counterplay_engine.kernel import Ints
from counterplay_engine.training.neural.play import Actor, Roster
from counterplay_engine.training.neural.simulators.base import View, draw
from counterplay_engine.training.neural.simulators.states import StateSimulator

Ask = Callable[[Any, int], Mapping[int, float]]  # from an OpenSpiel state and a seat, each action's chance
_SLACK = 1e-4


class Outsider(Roster):
    """A roster of one, which has no weights."""

    def __init__(self, simulator: StateSimulator, ask: Ask) -> None:
        super().__init__(simulator)
        self._ask = ask

    def __len__(self) -> int:
        return 1

    def actor(self, members: Ints, seats: Ints, generator: torch.Generator) -> Actor:
        own = seats.repeat(self.simulator.group).tolist()

        def act(view: View) -> Tensor:
            rows = self.simulator.live(view)
            assert rows is not None
            legal = (self.simulator.observe(view, None)[1] == 0).cpu().numpy()
            chances, live = np.zeros(legal.shape), rows.tolist()
            for row in live:
                given, actions = self._ask(view.states[row], own[row]), legal[row].nonzero()[0].tolist()
                chances[row, actions] = [given.get(action, 0.0) for action in actions]
            sound = (chances >= 0).all(1) & (abs(chances.sum(1) - 1) <= _SLACK)
            if (row := next((row for row in live if not sound[row]), None)) is not None:
                raise InputError(
                    f"the policy gives player {own[row]}'s legal actions the chances "
                    f"{chances[row, legal[row]].tolist()}, which are not a distribution, "
                    f"after the history {view.states[row].history()}"
                )
            return draw(torch.tensor(chances.cumsum(1).T, dtype=torch.float32, device=rows.device), generator)

        return act
