"""The payoff operator of a phantom game: a sum over its decisive final boards."""

import threading
from collections import defaultdict

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.games.native.phantom import sweep, sweep_builder
from counterplay_engine.games.native.phantom.infosets import Numbering
from counterplay_engine.games.native.phantom.rules import Rules, cells_of
from counterplay_engine.games.sequence_form.payoffs import PayoffOperator
from counterplay_engine.kernel import Floats, Ints


def _can_end(rules: Rules, winner: int, winning: int, losing: int) -> bool:
    """Whether the game can end with these numbers of stones."""
    if rules.abrupt:
        return losing > 0 or winner == 0  # the game's first try cannot miss
    return losing == winning - 1 + winner


def _final_boards(rules: Rules, winner: int) -> list[tuple[Ints, Ints]]:
    """The cells of the winner and of the loser, each (boards, stones), for each pair of numbers of stones."""
    wins, masks = rules.wins[winner], np.arange(1 << rules.cells)
    just_won = [
        stones
        for stones in masks[wins].tolist()
        if not all(wins[stones - (1 << c)] for c in cells_of(stones))
    ]
    groups = defaultdict(list)
    for stones in just_won:
        for losing in masks[~rules.wins[1 - winner] & (masks & stones == 0)].tolist():
            if _can_end(rules, winner, stones.bit_count(), losing.bit_count()):
                groups[stones.bit_count(), losing.bit_count()].append(cells_of(stones) + cells_of(losing))
    return [
        (np.array(boards)[:, :count], np.array(boards)[:, count:]) for (count, _), boards in groups.items()
    ]


Sweeps = tuple[list[sweep.Sweep], list[sweep.Sweep]]  # for each seat


def _build(rules: Rules, numberings: tuple[Numbering, Numbering], clock: Clock) -> Sweeps:
    endings = [(winner, *boards) for winner in (0, 1) for boards in _final_boards(rules, winner)]
    sweeps: Sweeps = [], []
    for done, (winner, winning, losing) in enumerate(endings):
        clock.expired(note=f"building the payoffs: {done} of {len(endings)} kinds of final board")
        sweeps[winner].append(sweep_builder.build(rules, numberings, winner, True, winning, losing))
        sweeps[1 - winner].append(sweep_builder.build(rules, numberings, 1 - winner, False, losing, winning))
    return sweeps


class PhantomPayoffs(PayoffOperator):
    """It is built on first use, so that checking a request or naming a set does not wait for it."""

    def __init__(self, rules: Rules, numberings: tuple[Numbering, Numbering]) -> None:
        self._rules, self._numberings = rules, numberings
        self._built: Sweeps | None = None
        self._building = threading.Lock()

    def prepare(self, clock: Clock) -> Sweeps:
        with self._building:
            self._built = self._built or _build(self._rules, self._numberings, clock)
            return self._built

    @property
    def _sweeps(self) -> Sweeps:
        return self._built or self.prepare(Clock())

    @property
    def size(self) -> int:
        return sum(len(each.sources.first_sequence) * int(each.row_start[-1]) for each in self._sweeps[0])

    def gradient(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        self._apply(seat, opponent_plan, out, absolute=False)

    def stakes(self, seat: int, opponent_plan: Floats, out: Floats) -> None:
        self._apply(seat, opponent_plan, out, absolute=True)

    def _apply(self, seat: int, opponent_plan: Floats, out: Floats, absolute: bool) -> None:
        sweeps = self._sweeps[seat]
        values = np.zeros(max(each.row_start[-1] for each in sweeps))
        live = np.zeros(max(each.row_start.size for each in sweeps), np.bool_)
        out[:] = 0.0
        for each in sweeps:
            sweep.add_payoffs(each, opponent_plan, 1.0 if absolute else each.payoff, values, live, out)
