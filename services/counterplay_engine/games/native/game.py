"""What the native games share. They have millions of information sets, so these go by number."""

import abc
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Bools, Ints
from counterplay_engine.named_arrays import Arrays, pack_json

ABSENT = -1  # in place of a number, where there is no such thing

Features = NDArray[np.float32]


class Observations(NamedTuple):
    features: Features  # (sets, features): OpenSpiel's information-state tensors
    legal: Bools  # (sets, actions); a policy lists each set's legal actions in this order


class NativeGame(Game):
    """A game that is won or lost by 1. Its information sets are those of OpenSpiel's tensor."""

    kind = "large"
    views = frozenset({View.SEQUENCE_FORM, View.SIMULATOR})
    openspiel = True

    def __init__(self, name: str, features: int, actions: int) -> None:
        self.name, self.features, self.actions = name, features, actions
        self._form: SequenceForm | None = None
        self._building = threading.Lock()

    @abc.abstractmethod
    def _build(self, clock: Clock) -> SequenceForm: ...

    @abc.abstractmethod
    def levels(self, seat: int) -> Ints:
        """Rising bounds, from 0 to the number of the seat's sets. No set leads to another in its own level."""

    @abc.abstractmethod
    def _observe(self, seat: int, infosets: Ints) -> Observations: ...

    @abc.abstractmethod
    def _locate(self, seat: int, features: Features) -> Ints:
        """The sets with these tensors. A row that is no set's tensor may give any set, or ABSENT."""

    @abc.abstractmethod
    def _history(self, seat: int, infoset: int) -> list[int]:
        """OpenSpiel's actions, from the start to one state of the set."""

    @abc.abstractmethod
    def _features_of_name(self, seat: int, name: str) -> Features | None:
        """The tensor that goes with an information-state string, or None if that is malformed."""

    @property
    def units(self) -> Units:
        return Units(centre=0.0, scale=1.0)

    def prepare(self, clock: Clock) -> SequenceForm:
        """The sequence form. The first call builds it, and tells the clock's listener how that is going."""
        with self._building:
            if self._form is None:
                self._form = self._build(clock)
            return self._form

    @property
    def form(self) -> SequenceForm:
        return self._form or self.prepare(Clock())

    def to_arrays(self) -> Arrays:
        return {"native": pack_json({"name": self.name})}

    def infoset_count(self, seat: int) -> int:
        return int(self.levels(seat)[-1])

    def infosets(self) -> list[list[Infoset]]:
        count = self.infoset_count(0) + self.infoset_count(1)
        raise LimitError(
            f"{self.name} has {count:,} information sets, too many to list; ask for them one by one"
        )

    def observe(self, seat: int, infosets: Ints) -> Observations:
        infosets, count = np.ascontiguousarray(infosets, np.int64), self.infoset_count(seat)
        outside = infosets[(infosets < 0) | (infosets >= count)]
        if outside.size:
            raise InputError(
                f"player {seat + 1} of {self.name} has information sets 0 to {count - 1}, and no {outside[0]}"
            )
        return self._observe(seat, infosets)

    def locate(self, seat: int, features: Features) -> Ints:
        """The set that has each of these tensors, (n, features), or ABSENT where the seat has no such turn."""
        if features.ndim != 2 or features.shape[1] != self.features:
            raise InputError(
                f"{self.name} has observations of shape (n, {self.features}), not {features.shape}"
            )
        infosets = self._locate(seat, features)
        genuine = (self._observe(seat, np.maximum(infosets, 0)).features == features).all(axis=1)
        return np.where(genuine, infosets, ABSENT)

    def infoset_at(self, state: Any) -> int:
        """The set of the player who is to act in this OpenSpiel state."""
        seat = state.current_player()
        if seat < 0:
            raise InputError("no player is to act in this state, so it is in no information set")
        (infoset,) = self.locate(seat, np.array([state.information_state_tensor(seat)], np.float32))
        if infoset == ABSENT:
            raise InputError(f"this state of {state.get_game()} is not one of {self.name}")
        return int(infoset)

    def infoset_named(self, seat: int, name: str) -> int:
        """The set with this information-state string of OpenSpiel's."""
        features = self._features_of_name(seat, name)
        infoset = ABSENT if features is None else int(self.locate(seat, features[None])[0])
        if infoset == ABSENT:
            example = self.infoset(seat, self.infoset_count(seat) // 2).name
            raise InputError(
                f"player {seat + 1} of {self.name} has no information set {name!r}; names are like {example!r}"
            )
        return infoset

    def infoset(self, seat: int, index: int) -> Infoset:
        """What OpenSpiel calls one state of this set, and its actions."""
        from counterplay_engine.games import openspiel_rules

        actions: Sequence[int] = np.flatnonzero(self.observe(seat, np.array([index])).legal[0]).tolist()
        history, state = self._history(seat, index), openspiel_rules.load(self.name).new_initial_state()
        for action in history:
            state.apply_action(action)
        labels = [state.action_to_string(seat, action) for action in actions]
        return Infoset(state.information_state_string(seat), labels, actions, history)
