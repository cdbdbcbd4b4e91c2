"""Policies that are a caller's own Python code. Each answer is checked."""

import abc
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.tabulation import Tabulation, policy_vector, state_after
from counterplay_engine.kernel import Floats
from counterplay_engine.policies.base import Observations, Policy

# From the features (n, features), the legal actions (n, actions) and the seat, to probabilities (n, actions).
BatchedFunction = Callable[[NDArray[np.float32], NDArray[np.bool_], int], Any]
StateFunction = Callable[[Any, int], Mapping[int, float]]  # from an OpenSpiel state and a seat

_SLACK = 1e-4  # in a distribution's sum, which leaves room for single precision
_STATES_AT_ONCE = 4096


def _checked(answers: Floats, legal: Tensor, seat: int, where: Callable[[int], str]) -> Tensor:
    allowed = legal.cpu().numpy()
    chances = np.where(allowed, answers, 0.0)
    sound = (chances >= 0).all(1) & (abs(chances.sum(1) - 1) <= _SLACK)
    if not sound.all():
        row = int(sound.argmin())
        raise InputError(
            f"the policy gives player {seat}'s legal actions the chances {chances[row, allowed[row]].tolist()}, "
            f"which are not a distribution, {where(row)}"
        )
    return torch.tensor(chances, dtype=torch.float32, device=legal.device)


class CallablePolicy(Policy):
    """A function of a batch of features, in NumPy."""

    def __init__(self, function: BatchedFunction) -> None:
        self._function = function

    def probabilities(self, observations: Observations, legal: Tensor, seat: int) -> Tensor:
        # Copies, as the simulator's own tables must survive a function that writes to its arguments.
        features, allowed = observations.features.cpu().numpy().copy(), legal.cpu().numpy().copy()
        answers = np.asarray(self._function(features, allowed, seat), float)
        if answers.shape != allowed.shape:
            raise InputError(
                f"the policy returned shape {answers.shape}; return a probability for each observation and "
                f"action, {allowed.shape}"
            )
        return _checked(answers, legal, seat, lambda row: f"for the observation {features[row].tolist()}")


class StateReader(Policy, abc.ABC):
    """A policy that needs OpenSpiel's own states, and ignores the features."""

    reads = Reads.STATES

    def tabulate(
        self, game: Game, device: torch.device | None = None, clock: Clock | None = None
    ) -> Tabulation:
        if (rules := game.rules()) is None:
            raise InputError(f"{game.name} is not an OpenSpiel game, so it has no states to show a policy")
        vectors = []
        for seat, infosets in zip(SEATS, game.infosets(), strict=True):
            entries = [np.empty(0)]
            for at in range(0, len(infosets), _STATES_AT_ONCE):
                (clock or Clock()).expired(note="asking the policy about each information set")
                states = [
                    state_after(rules, infoset.history) for infoset in infosets[at : at + _STATES_AT_ONCE]
                ]
                legal = torch.tensor([state.legal_actions_mask(seat) for state in states], dtype=torch.bool)
                observations = Observations(torch.empty(len(states), 0), states=states)
                entries.append(self.probabilities(observations, legal, seat)[legal].numpy())
            vectors.append(policy_vector(game.form.treeplexes[seat], np.concatenate(entries)))
        return Tabulation((vectors[0], vectors[1]))


class StateCallablePolicy(StateReader):
    """A function of one state at a time, as OpenSpiel's policies are."""

    def __init__(self, function: StateFunction) -> None:
        self._function = function

    def probabilities(self, observations: Observations, legal: Tensor, seat: int) -> Tensor:
        states, answers = observations.states, np.zeros(legal.shape)
        for row, state in enumerate(states):
            given, actions = self._function(state, seat), state.legal_actions(seat)
            answers[row, actions] = [given.get(action, 0.0) for action in actions]
        return _checked(answers, legal, seat, lambda row: f"after the history {states[row].history()}")
