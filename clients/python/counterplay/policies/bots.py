"""A policy as an OpenSpiel bot."""

from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.bots.policy import PolicyBot


class SamplingBot(PolicyBot):  # type: ignore[misc]
    """OpenSpiel's own PolicyBot gives up wherever the only legal action is the one numbered 0."""

    def __init__(self, player_id: int, seed: int | None, policy: Any) -> None:
        super().__init__(player_id, np.random.default_rng(seed), policy)

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        legal = state.legal_actions(self.player_id())
        if len(legal) <= 1:
            return [(action, 1.0) for action in legal], legal[0] if legal else pyspiel.INVALID_ACTION
        chances, action = super().step_with_policy(state)
        return chances, action
