"""Playing any OpenSpiel game through its own states, which live on the host."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.games.units import Units
from counterplay_engine.training.neural.simulators.base import ILLEGAL, Simulator, View
from counterplay_engine.training.neural.simulators.encoding import Encoding

_NUMBERS_IN_A_BATCH = 50_000_000


class StateSimulator(Simulator):
    def __init__(self, game: Any, units: Units, encoding: Encoding, device: torch.device) -> None:
        super().__init__(encoding, game.num_distinct_actions(), device)
        self.game, self.units = game, units
        self.compacts = True  # each step goes through the host anyway
        longest = min(game.max_game_length(), 400) * (self.encoding.features + 4 * self.actions)
        self.batch = self.group * int(np.clip(_NUMBERS_IN_A_BATCH // longest // self.group, 2, 64))

    def start(self, seats: Tensor, generator: torch.Generator) -> "_Episodes":
        seed = torch.randint(2**62, (1,), generator=generator, device=self.device).item()
        return _Episodes(self, seats.tolist(), random.Random(seed))


class _Episodes:
    def __init__(self, simulator: StateSimulator, seats: list[int], rng: random.Random) -> None:
        self._simulator, self._seats, self._rng = simulator, seats, rng
        self.states = [simulator.game.new_initial_state() for _ in seats]
        self._running = list(range(len(seats)))
        self._active = np.zeros((2, len(seats)), bool)

    def _deal(self, state: Any) -> None:
        while state.is_chance_node():
            outcomes, odds = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(self._rng.choices(outcomes, odds)[0])

    def views(self) -> Sequence[View]:
        simulator, count = self._simulator, len(self.states)
        for index in self._running:
            self._deal(self.states[index])
        self._running = [index for index in self._running if not self.states[index].is_terminal()]
        if not self._running:
            return ()
        self._active = np.zeros((2, count), bool)
        features = np.zeros((2, count, simulator.encoding.features), np.float32)
        masks = np.full((2, count, simulator.actions), ILLEGAL, np.float32)
        for index in self._running:
            state = self.states[index]
            for seat in (0, 1) if state.is_simultaneous_node() else (state.current_player(),):
                if legal := state.legal_actions(seat):
                    side = seat ^ self._seats[index]
                    self._active[side, index] = True
                    features[side, index] = simulator.encoding.read(state, seat)
                    masks[side, index, legal] = 0.0
        active, seen, allowed = (
            torch.from_numpy(a).to(simulator.device) for a in (self._active, features, masks)
        )
        return [View(active[side], None, seen[side], allowed[side], self.states) for side in (0, 1)]

    def step(self, actions: Sequence[Tensor]) -> None:
        chosen = (torch.stack(list(actions)).cpu().numpy() * self._active).T.tolist()
        for index in self._running:
            state, seat = self.states[index], self._seats[index]
            if state.is_simultaneous_node():
                state.apply_actions(chosen[index][:: -1 if seat else 1])
            else:
                state.apply_action(chosen[index][state.current_player() ^ seat])

    def returns(self) -> Tensor:
        first = self._simulator.units.normalise(np.array([state.player_return(0) for state in self.states]))
        return torch.from_numpy(first * (1 - 2 * np.array(self._seats))).to(
            self._simulator.device, torch.float32
        )
