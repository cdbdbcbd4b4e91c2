"""Drawing one of several policies at the start of each episode."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.tabulation import Tabulation
from counterplay_engine.policies.base import Observations, Policy

if TYPE_CHECKING:
    import torch
    from torch import Tensor

_TRACE = 1e-30  # of belief in each member, for when none of them would have made the moves so far


class MixturePolicy(Policy):
    def __init__(self, members: Sequence[Policy], weights: Profile) -> None:
        """`weights` has each seat's chances of the members."""
        self.members, self.weights = members, weights
        self.reads = next((m.reads for m in members if m.reads is not Reads.FEATURES), Reads.FEATURES)

    def probabilities(self, observations: Observations, legal: "Tensor", seat: int) -> "Tensor":
        """Weights each member by how likely it was to make the seat's moves so far."""
        import torch

        if observations.earlier is None:
            raise InputError(
                "a mixture's play depends on its earlier decisions; give those, or draw a member"
            )
        chances, members = zip(*self.components(seat), strict=True)
        beliefs = torch.tensor(chances, dtype=torch.float32, device=legal.device)[:, None]  # (members, n)
        for seen, allowed, actions in observations.earlier:
            made = [m.probabilities(seen, allowed, seat).gather(1, actions[:, None])[:, 0] for m in members]
            beliefs = beliefs * torch.stack(made) + _TRACE
            beliefs /= beliefs.sum(0)
        answers = torch.stack([member.probabilities(observations, legal, seat) for member in members])
        return (beliefs[:, :, None] * answers).sum(0)

    @property
    def ignores_seat(self) -> bool:
        return np.array_equal(*self.weights) and all(member.ignores_seat for member in self.members)

    def components(self, seat: int) -> list[tuple[float, Policy]]:
        return [
            (float(weight) * chance, component)
            for weight, member in zip(self.weights[seat], self.members, strict=True)
            for chance, component in member.components(seat)
        ]

    def on(self, device: "torch.device") -> Policy:
        return MixturePolicy([member.on(device) for member in self.members], self.weights)

    def tabulate(
        self, game: Game, device: "torch.device | None" = None, clock: Clock | None = None
    ) -> Tabulation:
        """A draw for each episode mixes the members' plans, not their probabilities."""
        if len(self.members) == 1:
            return self.members[0].tabulate(game, device, clock)
        form, error = game.form, 0.0
        plans = np.zeros(form.treeplexes[0].sequences), np.zeros(form.treeplexes[1].sequences)
        for member, *weights in zip(self.members, *self.weights, strict=True):
            if any(weights):
                tabulation = member.tabulate(game, device, clock)
                error = max(error, tabulation.error)
                for seat in SEATS:
                    plans[seat][:] += weights[seat] * form.treeplexes[seat].plan(tabulation.policies[seat])
        return Tabulation(form.policies(plans), error)
