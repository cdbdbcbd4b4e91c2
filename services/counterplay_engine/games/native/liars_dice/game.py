"""Liar's Dice as a game."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from counterplay_engine.games.native.game import NativeGame
from counterplay_engine.games.native.liars_dice import form
from counterplay_engine.games.native.liars_dice.rules import Rules
from counterplay_engine.games.native.observations import Features, Observations
from counterplay_engine.games.nodes import MAX_NODES
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.kernel import Ints

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator

# A pair of policies then takes half a gigabyte, and a regret minimiser six times that.
MAX_INFOSETS = 30_000_000


class LiarsDice(NativeGame):
    def __init__(self, name: str, rules: Rules) -> None:
        super().__init__(name, rules.features, rules.bids + 1)
        self._rules = rules
        # (hands, dice × faces): the part of the tensor that shows the hand
        self._hand_features = np.eye(rules.faces, dtype=np.float32)[rules.hands].reshape(len(rules.hands), -1)

    def _build(self) -> SequenceForm:
        return form.sequence_form(self._rules)

    @property
    def policy_lengths(self) -> tuple[int, int]:
        # Each player makes or calls the highest bid of every subset of the bids but the empty one.
        length = len(self._rules.hands) * ((1 << self._rules.bids) - 1)
        return length, length

    def new_simulator(self, device: "torch.device") -> "Simulator":
        from counterplay_engine.games.native.liars_dice.simulator import LiarsDiceSimulator

        return LiarsDiceSimulator(self._rules, self.units, device)

    def levels(self, seat: int) -> Ints:
        return form.levels(self._rules)

    def _observe(self, seat: int, infosets: Ints) -> Observations:
        public_states, hands = np.divmod(infosets, len(self._rules.hands))
        bids = form.bids_at(seat, public_states)[:, None]
        action_bits = 1 << np.arange(self.actions)
        features = np.zeros((infosets.size, self.features), np.float32)
        features[:, seat] = 1.0
        features[:, 2 : self._rules.first_bid_feature] = self._hand_features[hands]
        features[:, self._rules.first_bid_feature :] = bids & action_bits > 0
        legal = action_bits > bids
        legal[:, -1] = bids[:, 0] > 0
        return Observations(features, legal)

    def _locate(self, seat: int, features: Features) -> Ints:
        first_bid = self._rules.first_bid_feature
        hands = (features[:, 2:first_bid] @ self._hand_features.T).argmax(axis=1)
        bids = (features[:, first_bid:-1] > 0) @ (1 << np.arange(self._rules.bids))
        infosets: Ints = (bids >> 1) * len(self._rules.hands) + hands
        return infosets

    def _history(self, seat: int, infoset: int) -> list[int]:
        """Both players roll the same hand."""
        public_state, hand = divmod(infoset, len(self._rules.hands))
        (bids,) = form.bids_at(seat, np.array([public_state]))
        return [
            *self._rules.hands[hand].tolist() * 2,
            *(bid for bid in range(self._rules.bids) if bids >> bid & 1),
        ]

    def _features_of_name(self, seat: int, name: str) -> Features | None:
        hand, *claims = name.split(" ")
        hand_names = ["".join(str(face + 1) for face in dice) for dice in self._rules.hands]
        bid_names = [f"{quantity}-{face + 1}" for quantity, face in self._rules.claims]
        if hand not in hand_names or claims != [claim for claim in bid_names if claim in claims]:
            return None
        made = [claim in claims for claim in bid_names]
        return np.array(
            [seat == 0, seat == 1, *self._hand_features[hand_names.index(hand)], *made, 0], np.float32
        )


def liars_dice(name: str, parameters: Mapping[str, Any]) -> LiarsDice | None:
    rules = Rules.of(parameters)
    # The bids are tested first, so that no count is worked out for an absurdly large game.
    if not 0 < rules.bids < MAX_INFOSETS.bit_length() or rules.infosets > MAX_INFOSETS:
        return None
    return LiarsDice(name, rules) if rules.nodes > MAX_NODES else None
