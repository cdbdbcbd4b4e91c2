"""Policies that are known as vectors, and so are measured exactly without torch."""

import abc
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import best_response
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.tabulation import Tabulation
from counterplay_engine.policies.base import Observations, Policy

if TYPE_CHECKING:
    import torch
    from torch import Tensor


class UniformPolicy(Policy):
    def probabilities(self, observations: Observations, legal: "Tensor", seat: int) -> "Tensor":
        return legal / legal.sum(1, keepdim=True)

    @property
    def ignores_seat(self) -> bool:
        return True

    def tabulate(
        self, game: Game, device: "torch.device | None" = None, clock: Clock | None = None
    ) -> Tabulation:
        return Tabulation(game.form.uniform())


class _Table(Policy):
    def __init__(self, game: Game) -> None:
        self._game = game
        self.reads = Reads.KEYS if game.has_infoset_table else Reads.FEATURES

    @property
    @abc.abstractmethod
    def vectors(self) -> Profile: ...

    def probabilities(self, observations: Observations, legal: "Tensor", seat: int) -> "Tensor":
        import torch

        if observations.keys is None:
            found = self._game.look_up(seat, self.vectors[seat], observations.features.cpu().numpy())
            return torch.tensor(found, dtype=torch.float32, device=legal.device)
        treeplexes = self._game.form.treeplexes
        infosets = observations.keys.cpu().numpy() - seat * len(treeplexes[0].parent)
        # A vector lists each set's legal actions in order, and has no entry for the empty sequence.
        first_entries = treeplexes[seat].start[infosets].astype(np.int64) - 1
        positions = (legal.cumsum(1) - 1).clamp(min=0).cpu().numpy()
        entries = self.vectors[seat][first_entries[:, None] + positions]
        return torch.tensor(entries, dtype=torch.float32, device=legal.device) * legal

    def tabulate(
        self, game: Game, device: "torch.device | None" = None, clock: Clock | None = None
    ) -> Tabulation:
        return Tabulation(self.vectors)


class TabularPolicy(_Table):
    def __init__(self, game: Game, vectors: Profile) -> None:
        super().__init__(game)
        self._vectors = vectors

    @property
    def vectors(self) -> Profile:
        return self._vectors


class StoredTable(_Table):
    """A table that is read each time that it is tabulated, so that many large ones need not fit in memory."""

    def __init__(self, game: Game, read: Callable[[], Profile]) -> None:
        super().__init__(game)
        self._read = read

    @cached_property
    def vectors(self) -> Profile:
        return self._read()

    def tabulate(
        self, game: Game, device: "torch.device | None" = None, clock: Clock | None = None
    ) -> Tabulation:
        return Tabulation(self._read())


class BestResponse(_Table):
    """Each seat's exact best response to a policy in the other. It is worked out only if somebody asks."""

    def __init__(self, game: Game, against: Policy) -> None:
        super().__init__(game)
        self._against = against

    @cached_property
    def vectors(self) -> Profile:
        form = self._game.form
        plans = form.plans(self._against.tabulate(self._game).policies)
        first, second = (best_response(form.treeplexes[s], form.gradient(s, plans[1 - s])) for s in SEATS)
        return form.policies((first, second))
