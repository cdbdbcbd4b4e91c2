"""Goofspiel in tensors, for any number of cards and with OpenSpiel's options.

A side sees the prize, the prizes to come, its hand and its lead. It also sees the other hand or, with
`imp_info`, each past turn's prize, its own bid and who won.
"""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Episodes, Simulator, Turn
from counterplay_engine.games.simulators.encoding import INFORMATION_STATE, OBSERVATION, Encoding
from counterplay_engine.games.simulators.tensors import ILLEGAL
from counterplay_engine.games.units import Units

_PRIZE, _BID, _OUTCOME = range(3)  # what a side remembers of each past turn, when bids are hidden


def _places(rules: Any) -> tuple[dict[str, Any], int]:
    """Where each named part lies in the information-state and observation tensors, joined."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    places, length = {}, 0
    for kind in (pyspiel.IIGObservationType(perfect_recall=True), None):
        for name, part in make_observation(rules, kind).dict.items():
            places[name] = length + np.arange(part.size).reshape(part.shape)
            length += part.size
    return places, length


def _encoding(rules: Any) -> Encoding:
    """The simulator's features as a linear map of OpenSpiel's tensors."""
    parameters, (places, length) = rules.get_parameters(), _places(rules)
    cards, identity = parameters["num_cards"], np.eye(length, dtype=np.float32)
    part = {name: identity[place] for name, place in places.items()}  # the rows that select each part
    worth, totals = np.arange(1, cards + 1) / cards, np.arange(places["point_totals"].shape[1]) / cards
    own_total, other_total = part["point_totals"]
    prize, lead = part["current_point_card"], totals @ (own_total - other_total)
    projections = []
    for seat in (0, 1):
        columns = [prize, part["remaining_point_cards"], [worth @ prize], [lead]]
        if parameters["imp_info"]:
            own = 0 if parameters["egocentric"] else seat  # this player's column in the record of wins
            wins = part["win_sequence"]
            columns += [part["player_hand"], worth @ part["point_card_sequence"]]
            columns += [worth @ part["player_action_sequence"], wins[:, own] - wins[:, 1 - own]]
        else:
            columns += list(part["player_hands"])
        projections.append(np.concatenate(columns).T)
    projection = np.array(projections, np.float32)
    return Encoding(projection.shape[2], (INFORMATION_STATE, OBSERVATION), projection)


class GoofspielSimulator(Simulator):
    symmetric = True
    in_step = True
    pays_only_at_end = True

    def __init__(self, rules: Any, units: Units, device: torch.device) -> None:
        parameters = rules.get_parameters()
        self.cards: int = parameters["num_cards"]
        super().__init__(_encoding(rules), self.cards, units, device)
        self.turns: int = parameters["num_turns"] if parameters["num_turns"] > 0 else self.cards
        self.hidden, self.order = parameters["imp_info"], parameters["points_order"]
        self.by_margin = parameters["returns_type"] == "point_difference"

    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        count, device = len(seats), self.device
        if self.order == "random":
            prizes = torch.rand(count, self.cards, generator=generator, device=device).argsort(1)
        else:
            ascending = torch.arange(self.cards, device=device).expand(count, -1)
            prizes = ascending if self.order == "ascending" else ascending.flip(1)
        return _Episodes(self, prizes, generator)


class _Episodes(Episodes):
    def __init__(self, rules: GoofspielSimulator, prizes: Tensor, generator: torch.Generator) -> None:
        self._rules, self._prizes, self._generator = rules, prizes, generator
        self._turn, self._just_ended = 0, False
        count, cards = prizes.shape
        self._to_come = torch.ones(count, cards, device=rules.device)
        self._hands = torch.ones(2, count, cards, device=rules.device)
        self._lead = torch.zeros(count, 1, device=rules.device)  # side 0's points less side 1's
        self._past = torch.zeros(2, count, 3, rules.turns if rules.hidden else 0, device=rules.device)
        self._reach_decisions()

    def _reach_decisions(self) -> None:
        rules = self._rules
        if self._turn == rules.cards - 1 < rules.turns:  # the last cards play themselves
            self._bid(self._hands.argmax(2))
        self._just_ended = self._turn == rules.turns
        prize = self._prizes[:, min(self._turn, rules.cards - 1), None]
        self._prize = torch.zeros_like(self._to_come).scatter_(1, prize, float(not self._just_ended))
        self._worth = (prize + 1) * (not self._just_ended) / rules.cards
        self._to_come -= self._prize
        if rules.hidden and not self._just_ended:
            self._past[:, :, _PRIZE, self._turn] = self._worth[:, 0]

    def _bid(self, bids: Tensor) -> None:
        won = (bids[0] - bids[1]).sign()
        self._lead[:, 0] += won * (self._prizes[:, self._turn] + 1)
        self._hands.scatter_(2, bids[:, :, None], 0.0)
        if self._rules.hidden:
            self._past[:, :, _BID, self._turn] = (bids + 1) / self._rules.cards
            self._past[:, :, _OUTCOME, self._turn] = torch.stack([won, -won])
        self._turn += 1

    def _features(self, side: int) -> Tensor:
        lead = self._lead * ((1 - 2 * side) / self._rules.cards)
        rest = self._past[side].flatten(1) if self._rules.hidden else self._hands[1 - side]
        return torch.cat([self._prize, self._to_come, self._worth, lead, self._hands[side], rest], 1)

    def turns(self) -> Sequence[Turn]:
        if self._turn == self._rules.turns:
            return ()
        return [Turn(None, None, self._features(s), (1 - self._hands[s]).mul_(ILLEGAL)) for s in (0, 1)]

    def step(self, actions: Sequence[Tensor]) -> None:
        self._bid(torch.stack(list(actions)))
        self._reach_decisions()

    def rewards(self) -> Tensor | None:
        if not self._just_ended:
            return None
        # By margin, OpenSpiel pays a player's points less the mean of the two.
        return self._lead[:, 0] / 2 if self._rules.by_margin else self._lead[:, 0].sign()

    def over(self) -> Tensor:
        return torch.full((len(self._lead),), self._turn == self._rules.turns, device=self._rules.device)

    def copy(self, rows: Tensor) -> Episodes:
        branch = copy.copy(self)
        branch._prizes, branch._to_come, branch._lead = (
            self._prizes[rows],
            self._to_come[rows],
            self._lead[rows],
        )
        branch._prize, branch._worth = self._prize[rows], self._worth[rows]
        branch._hands, branch._past, branch._just_ended = self._hands[:, rows], self._past[:, rows], False
        if self._rules.order == "random":  # a copy that kept their order would tell of the original's future
            unseen = branch._prizes[:, self._turn + 1 :]
            order = torch.rand(unseen.shape, generator=self._generator, device=unseen.device).argsort(1)
            unseen.copy_(unseen.gather(1, order))
        return branch

    def full_features(self) -> Tensor:
        if not self._rules.hidden:
            return self._features(0)
        return torch.cat([self._features(0), self._hands[1], self._past[1, :, _BID]], 1)
