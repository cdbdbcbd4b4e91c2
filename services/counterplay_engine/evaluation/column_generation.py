"""The least exploitable mixture of one seat's networks in a native game, tabulating as few as it can.

Tabulating a network takes millions of rows. Playing it against a few pure responses takes only thousands. So
a member is tabulated only if it does better than the best mixture so far against the responses that hold that
mixture down. When no member does, that mixture is the best of them all.
"""

import functools
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.hull import Hull
from counterplay_engine.games.native import tabulation
from counterplay_engine.games.native.game import NativeGame
from counterplay_engine.games.native.observations import Features
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Bools, Floats, Ints
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.base import Observations, Policy

GAP = 1e-5  # each further digit costs several passes over every tabulated member
_ADDITIONS_PER_ROW = 1000  # in a pass over the game, this many take about as long as a row through a network
_PASSES_PER_RESPONSE = 4  # besides one for each member
_ROWS_AT_ONCE = 2048


def _leading_to(treeplex: Treeplex, sequences: Ints) -> tuple[Ints, Ints, Treeplex]:
    """The information sets at or above these sequences, all their sequences, and those as a treeplex."""
    infosets, frontier = np.empty(0, np.int64), sequences
    while (frontier := frontier[frontier > 0]).size:
        owners = treeplex.start.searchsorted(frontier.astype(np.uint32), "right") - 1
        new = np.setdiff1d(owners, infosets)
        infosets, frontier = np.union1d(infosets, new), treeplex.parent[new].astype(np.int64)
    firsts = treeplex.start[infosets].astype(np.int64)
    widths = treeplex.start[infosets + 1] - firsts
    start = np.cumsum(np.append(1, widths))
    kept = np.append(0, np.arange(1, start[-1]) + np.repeat(firsts - start[:-1], widths))
    parent = kept.searchsorted(treeplex.parent[infosets])
    return infosets, kept, Treeplex(start.astype(np.uint32), parent.astype(np.uint32))


class SeatMixture:
    """Work is counted in rows through a network, so that it is the same in every run."""

    def __init__(self, game: NativeGame, seat: int, device: torch.device, clock: Clock) -> None:
        self._game, self._seat, self._device, self._clock = game, seat, device, clock
        self.work = 0
        self.clear()

    def clear(self) -> None:
        vars(self).pop("_hull", None)
        self.tabulated: list[int] = []
        self.error = 0.0  # the largest from tabulating

    @functools.cached_property
    def _hull(self) -> Hull:
        """Made on first use, as a short run never needs it."""
        return Hull(self._game.form.treeplexes[1 - self._seat], GAP)

    @property
    def guarantee(self) -> float:
        """What `mixture` is sure to win."""
        return self._hull.optimum.guarantee

    def mixture(self, members: int) -> Floats:
        weights = np.zeros(members)
        weights[self.tabulated] = self._hull.optimum.mixture
        return weights

    def _answers(self, policy: Policy, features: Features, legal: Bools) -> NDArray[np.float32]:
        self.work += len(features)
        seen, allowed = torch.from_numpy(features).to(self._device), torch.from_numpy(legal).to(self._device)
        return policy.probabilities(Observations(seen), allowed, self._seat).detach().cpu().numpy()

    def _gradient(self, policy: Policy) -> Floats:
        table = tabulation.tabulate(
            self._game,
            self._seat,
            lambda features, legal, _: self._answers(policy, features, legal),
            self._clock,
        )
        self.error, form = max(self.error, table.error), self._game.form
        return form.gradient(1 - self._seat, form.treeplexes[self._seat].plan(table.policy))

    def add(self, member: int, policy: Policy) -> None:
        self._game.prepare(self._clock)
        before = self._hull.responses
        self._hull.extend([self._gradient(policy)])
        self.tabulated.append(member)
        passes = (self._hull.responses - before) * (len(self.tabulated) + _PASSES_PER_RESPONSE)
        self.work += passes * self._hull.responder.sequences // _ADDITIONS_PER_ROW

    def against_counter(self, members: Sequence[Policy]) -> Floats:
        """What each member wins from the responses that hold `mixture` down. The most bounds every guarantee."""
        form = self._game.form
        gradient = form.gradient(self._seat, self._hull.counter(self._hull.optimum))
        infosets, sequences, treeplex = _leading_to(form.treeplexes[self._seat], np.flatnonzero(gradient))
        batches = np.array_split(infosets, infosets.size // _ROWS_AT_ONCE + 1)
        wins = np.empty(len(members))
        for member, policy in enumerate(members):
            self._clock.expired(note="finding the members that are worth tabulating")
            shown = (self._game.observe(self._seat, batch) for batch in batches)
            entries = [self._answers(policy, features, legal)[legal] for features, legal in shown]
            wins[member] = treeplex.plan(np.concatenate(entries)) @ gradient[sequences]
        return wins

    def save(self) -> Arrays:
        arrays: Arrays = {"tabulated": np.array(self.tabulated, np.int64), "work": np.array([self.work])}
        return arrays | (nest("hull", self._hull.save()) if self.tabulated else {})

    def restore(self, arrays: Arrays, members: Sequence[Policy]) -> None:
        """The tables outweigh the networks that they follow from, so they are made again, and not counted."""
        self.tabulated = arrays["tabulated"].tolist()
        if self.tabulated:
            self._hull.restore((self._gradient(members[i]) for i in self.tabulated), unnest("hull", arrays))
        self.work = int(arrays["work"][0])
