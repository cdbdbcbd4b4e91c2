"""What the native games share. They have millions of information sets, so these go by number."""

import abc
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.native import tabulation
from counterplay_engine.games.native.observations import ABSENT, Features, Observations
from counterplay_engine.games.sequence_form.form import SEATS, SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.tabulation import Probabilities, Tabulation, state_after
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Bools, Floats, Ints
from counterplay_engine.named_arrays import Arrays, pack_json

if TYPE_CHECKING:
    import torch

_SETS_AT_ONCE = 65_536  # their observations take a few tens of megabytes


class NativeGame(Game):
    """A game that is won or lost by 1. Its information sets are those of OpenSpiel's tensor."""

    kind = "native"
    views = frozenset({View.SEQUENCE_FORM, View.SIMULATOR, View.BRANCHING})
    openspiel = True

    def __init__(self, name: str, features: int, actions: int) -> None:
        self.name, self.features, self.actions = name, features, actions
        self._form: SequenceForm | None = None
        self._building = threading.Lock()

    @abc.abstractmethod
    def _build(self) -> SequenceForm: ...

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

    def prepare(self, clock: Clock) -> None:
        if self._form is None:
            clock.expired(note=f"building {self.name}")
            _ = self.form

    @property
    def form(self) -> SequenceForm:
        with self._building:
            self._form = self._form or self._build()
            return self._form

    def to_arrays(self) -> Arrays:
        return {"native": pack_json({"name": self.name})}

    def infoset_count(self, seat: int) -> int:
        return int(self.levels(seat)[-1])

    def infosets(self) -> list[list[Infoset]]:
        count = self.infoset_count(0) + self.infoset_count(1)
        raise LimitError(
            f"{self.name} has {count:,} information sets, too many to list; ask for them one by one"
        )

    def action_labels(self, seat: int) -> Sequence[str]:
        """OpenSpiel's ids stand in for the names."""
        infosets = np.arange(self.infoset_count(seat))
        batches = np.array_split(infosets, infosets.size // _SETS_AT_ONCE + 1)
        actions = np.concatenate([self._observe(seat, batch).legal.nonzero()[1] for batch in batches])
        labels: list[str] = np.array(list(map(str, range(self.actions))), object)[actions].tolist()
        return labels

    def infoset_holding(self, seat: int, position: int) -> int:
        """The set that has this entry of the seat's policy vector."""
        if not 0 <= position < self.policy_lengths[seat]:
            raise InputError(
                f"player {seat + 1}'s policy in {self.name} has {self.policy_lengths[seat]:,} entries, "
                f"and none at {position}"
            )
        return int(self.form.treeplexes[seat].start.searchsorted(np.uint32(position + 1), "right")) - 1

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

    def look_up(self, seat: int, policy: Floats, features: Features) -> Floats:
        """What the seat's policy vector plays at these observations: (n, actions)."""
        infosets = self.locate(seat, features)
        if (infosets == ABSENT).any():
            raise InputError(
                f"observation {infosets.argmin()} is not one at which player {seat + 1} of {self.name} acts"
            )
        legal, start = self._observe(seat, infosets).legal, self.form.treeplexes[seat].start
        sequences = start[infosets, None] + legal.cumsum(axis=1) - 1
        probabilities = np.zeros(legal.shape)
        probabilities[legal] = policy[sequences[legal] - 1]  # a policy vector lacks the empty sequence
        return probabilities

    def tabulate(
        self,
        probabilities: Probabilities,
        device: "torch.device",
        clock: Clock | None = None,
        tolerance: float = tabulation.TOLERANCE,
    ) -> Tabulation:
        import torch

        def answer(features: Features, legal: Bools, seat: int) -> NDArray[Any]:
            shown = torch.from_numpy(features).to(device), torch.from_numpy(legal).to(device)
            return probabilities(*shown, seat).detach().cpu().double().numpy()

        first, second = (
            tabulation.tabulate(self, seat, answer, clock or Clock(), tolerance) for seat in SEATS
        )
        return Tabulation((first.policy, second.policy), max(first.error, second.error))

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
        actions: Sequence[int] = np.flatnonzero(self.observe(seat, np.array([index])).legal[0]).tolist()
        history = self._history(seat, index)
        state = state_after(self.rules(), history)
        labels = [state.action_to_string(seat, action) for action in actions]
        return Infoset(state.information_state_string(seat), labels, actions, history)
