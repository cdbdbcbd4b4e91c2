"""Goofspiel in tensors, for any number of cards and with OpenSpiel's options.

A side sees the prize, the prizes to come, its hand and its lead. It also sees the other hand or, with
`imp_info`, each past turn's prize, its own bid and who won.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.training.neural.simulators.base import ILLEGAL, Simulator, View
from counterplay_engine.training.neural.simulators.encoding import Encoding


def _places(game: Any) -> tuple[dict[str, Any], int]:
    """Where each named part lies in the information-state and observation tensors, joined."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    places, length = {}, 0
    for kind in (pyspiel.IIGObservationType(perfect_recall=True), None):
        for name, part in make_observation(game, kind).dict.items():
            places[name] = length + np.arange(part.size).reshape(part.shape)
            length += part.size
    return places, length


def _encoding(game: Any) -> Encoding:
    """The simulator's features as a linear map of OpenSpiel's tensors."""
    parameters, (places, length) = game.get_parameters(), _places(game)
    n, unit = parameters["num_cards"], np.eye(length, dtype=np.float32)
    worth, totals = np.arange(1, n + 1) / n, np.arange(places["point_totals"].shape[1]) / n
    projections = []
    for seat in (0, 1):
        part = {name: unit[place] for name, place in places.items()}
        own_total, other_total = part["point_totals"]
        columns = [
            part["current_point_card"],
            part["remaining_point_cards"],
            [worth @ part["current_point_card"]],
        ]
        columns.append([totals @ (own_total - other_total)])
        if parameters["imp_info"]:
            wins = part["win_sequence"][:, :: -1 if seat and not parameters["egocentric"] else 1]
            columns += [part["player_hand"], worth @ part["point_card_sequence"]]
            columns += [worth @ part["player_action_sequence"], wins[:, 0] - wins[:, 1]]
        else:
            columns += list(part["player_hands"])
        projections.append(np.concatenate(columns).T)
    projection = np.array(projections, np.float32)
    return Encoding(projection.shape[2], ("information_state_tensor", "observation_tensor"), projection)


class GoofspielSimulator(Simulator):
    symmetric = True
    in_step = True

    def __init__(self, game: Any, device: torch.device) -> None:
        parameters = game.get_parameters()
        self.cards: int = parameters["num_cards"]
        super().__init__(_encoding(game), self.cards, device)
        self.turns: int = parameters["num_turns"] if parameters["num_turns"] > 0 else self.cards
        self.hidden, self.order = parameters["imp_info"], parameters["points_order"]
        self.by_margin = parameters["returns_type"] == "point_difference"

    def start(self, seats: Tensor, generator: torch.Generator) -> "_Episodes":
        count, device = len(seats), self.device
        if self.order == "random":
            prizes = torch.rand(count, self.cards, generator=generator, device=device).argsort(1)
        else:
            ascending = torch.arange(self.cards, device=device).expand(count, -1)
            prizes = ascending if self.order == "ascending" else ascending.flip(1)
        return _Episodes(self, prizes)


class _Episodes:
    def __init__(self, rules: GoofspielSimulator, prizes: Tensor) -> None:
        self._rules, self.prizes, self._turn = rules, prizes, 0
        count, n = prizes.shape
        self._to_come = torch.ones(count, n, device=rules.device)
        self._hands = torch.ones(2, count, n, device=rules.device)
        self._lead = torch.zeros(count, 1, device=rules.device)
        # For each side and turn: the prize, the side's bid, and whether it won or lost.
        self._past = torch.zeros(2, count, 3, rules.turns if rules.hidden else 0, device=rules.device)

    def views(self) -> Sequence[View]:
        rules, n = self._rules, self._rules.cards
        if self._turn == n - 1 < rules.turns:  # the last cards play themselves
            self.step(self._hands.argmax(2).unbind())
        if self._turn == rules.turns:
            return ()
        prize = self.prizes[:, self._turn, None]
        card = torch.zeros_like(self._to_come).scatter_(1, prize, 1.0)
        self._to_come -= card
        worth, views = (prize + 1) / n, []
        for side, hand in enumerate(self._hands):
            if rules.hidden:
                self._past[side, :, 0, self._turn] = worth[:, 0]
            rest = self._past[side].flatten(1) if rules.hidden else self._hands[1 - side]
            features = torch.cat(
                [card, self._to_come, worth, self._lead * ((1 - 2 * side) / n), hand, rest], 1
            )
            views.append(View(None, None, features, (1 - hand).mul_(ILLEGAL)))
        return views

    def step(self, actions: Sequence[Tensor]) -> None:
        bids, won = torch.stack(list(actions)), (actions[0] - actions[1]).sign()
        self._lead[:, 0] += won * (self.prizes[:, self._turn] + 1)
        self._hands.scatter_(2, bids[:, :, None], 0.0)
        if self._rules.hidden:
            self._past[:, :, 1, self._turn] = (bids + 1) / self._rules.cards
            self._past[:, :, 2, self._turn] = torch.stack([won, -won])
        self._turn += 1

    def returns(self) -> Tensor:
        n = self._rules.cards
        return self._lead[:, 0] / (n * (n + 1) / 2) if self._rules.by_margin else self._lead[:, 0].sign()
