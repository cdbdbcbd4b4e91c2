"""Playing any OpenSpiel game through its own states, which live on the host."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Episodes, Simulator, Turn
from counterplay_engine.games.simulators.encoding import Encoding, Reads
from counterplay_engine.games.simulators.tensors import ILLEGAL
from counterplay_engine.games.units import Units

_NUMBERS_IN_A_BATCH = 50_000_000  # what a learner may record of one batch: 200 MB
_NUMBERS_PER_ACTION = 4  # a mask, a logit and two sums of advantages
_LONGEST_LIKELY = 400  # a game's stated limit on its length can be far past what episodes reach
_FEWEST_GROUPS, _MOST_GROUPS = 2, 64


class StateSimulator(Simulator):
    gives = frozenset({Reads.FEATURES, Reads.STATES})

    def __init__(self, rules: Any, encoding: Encoding, units: Units, device: torch.device) -> None:
        super().__init__(encoding, rules.num_distinct_actions(), units, device)
        self.rules = rules
        self.compacts = True  # each step goes through the host anyway
        self.pays_only_at_end = rules.get_type().reward_model == pyspiel.GameType.RewardModel.TERMINAL
        numbers_per_step = encoding.features + _NUMBERS_PER_ACTION * self.actions
        episodes = _NUMBERS_IN_A_BATCH // (min(rules.max_game_length(), _LONGEST_LIKELY) * numbers_per_step)
        self.batch = self.group * int(np.clip(episodes // self.group, _FEWEST_GROUPS, _MOST_GROUPS))

    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        seed = torch.randint(2**62, (1,), generator=generator, device=self.device).item()
        states = [self.rules.new_initial_state() for _ in range(len(seats))]
        return _Episodes(self, states, seats.tolist(), random.Random(seed))


class _Episodes(Episodes):
    def __init__(
        self, simulator: StateSimulator, states: list[Any], seats: list[int], rng: random.Random
    ) -> None:
        self._simulator, self._states, self._seats, self._rng = simulator, states, seats, rng
        self._running = list(range(len(seats)))
        self._paid = np.zeros(len(seats))  # player 1's return so far
        self._reach_decisions()

    def _reach_decisions(self) -> None:
        self._paid_before, running = self._paid.copy(), []
        for index in self._running:
            state = self._states[index]
            while state.is_chance_node():
                outcomes, odds = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(self._rng.choices(outcomes, odds)[0])
            if not (ended := state.is_terminal()):
                running.append(index)
            if ended or not self._simulator.pays_only_at_end:
                self._paid[index] = state.player_return(0)
        self._running = running

    def _tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self._simulator.device)

    def turns(self) -> Sequence[Turn]:
        if not self._running:
            return ()
        simulator, count = self._simulator, len(self._states)
        active = np.zeros((2, count), bool)
        features = np.zeros((2, count, simulator.encoding.features), np.float32)
        masks = np.full((2, count, simulator.actions), ILLEGAL, np.float32)
        for index in self._running:
            state = self._states[index]
            for seat in (0, 1) if state.is_simultaneous_node() else (state.current_player(),):
                if legal := state.legal_actions(seat):
                    side = seat ^ self._seats[index]
                    active[side, index] = True
                    if simulator.encoding.tensors:
                        features[side, index] = simulator.encoding.read(state, seat)
                    masks[side, index, legal] = 0.0
        sides = zip(*map(self._tensor, (active, features, masks)), strict=True)
        return [Turn(acts, None, seen, allowed, self._states) for acts, seen, allowed in sides]

    def step(self, actions: Sequence[Tensor]) -> None:
        chosen = torch.stack(list(actions), 1).tolist()  # by episode and side
        for index in self._running:
            state, own = self._states[index], self._seats[index]
            if state.is_simultaneous_node():  # a player with no legal action sits the move out
                moves = [chosen[index][seat ^ own] if state.legal_actions(seat) else 0 for seat in (0, 1)]
                state.apply_actions(moves)
            else:
                state.apply_action(chosen[index][state.current_player() ^ own])
        self._reach_decisions()

    def rewards(self) -> Tensor:
        return self._tensor((self._paid - self._paid_before) * (1 - 2 * np.array(self._seats)))

    def over(self) -> Tensor:
        ended = np.ones(len(self._states), bool)
        ended[self._running] = False
        return self._tensor(ended)

    def copy(self, rows: Tensor) -> Episodes:
        chosen = rows.tolist()
        states, seats = [self._states[row].clone() for row in chosen], [self._seats[row] for row in chosen]
        branch = _Episodes(self._simulator, states, seats, self._rng)
        branch._paid_before = branch._paid
        return branch

    def full_features(self) -> Tensor:
        """Side 0's seat, and then for each side whether it is to act, and its features. Zeros after the end."""
        encoding = self._simulator.encoding
        sides = np.zeros((len(self._states), 2, 1 + encoding.features), np.float32)
        for index in self._running:
            state = self._states[index]
            for seat in (0, 1):
                side = seat ^ self._seats[index]
                sides[index, side, 0] = state.is_simultaneous_node() or state.current_player() == seat
                sides[index, side, 1:] = encoding.read(state, seat)
        seats = np.array(self._seats, np.float32)[:, None]
        return self._tensor(np.hstack([seats, sides.reshape(len(sides), -1)]))
