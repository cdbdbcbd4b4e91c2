"""Policies that no longer learn, as the opponents in a batch of episodes."""

import copy
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.simulators.base import Simulator, Turn
from counterplay_engine.games.simulators.infosets import InfosetTable
from counterplay_engine.games.simulators.tensors import draw, pick, scatter
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.learning.rollouts import Actor, per_episode, play
from counterplay_engine.policies.base import Observations, Policy
from counterplay_engine.policies.mlp import Mlp, stacked
from counterplay_engine.policies.network import NetworkPolicy
from counterplay_engine.policies.tabular import TabularPolicy


def _cumulative_table(table: InfosetTable, policy: Policy) -> Tensor:
    if isinstance(policy, TabularPolicy):  # it may play a move that networks are not offered
        return table.lay_out(policy.vectors).cumsum(1)

    def answer(features: Tensor, keys: Tensor, legal: Tensor, seat: int) -> Tensor:
        return policy.probabilities(Observations(features, keys), legal, seat)

    return table.evaluate(answer).cumsum(1)


class FrozenPopulation:
    """Members of any kind, held in the form that plays fastest: tables in a tree, or else stacked networks."""

    def __init__(self, simulator: Simulator, members: Sequence[Policy] = ()) -> None:
        self.simulator = simulator
        self.members: list[Policy] = []
        # A member that is a mixture has several components, and any other is its own.
        self._components: list[Policy] = []
        self._first_components: list[int] = []  # for each member
        self._chances: list[Floats] = []  # for each member: (seats, its components)
        self._tables = torch.empty(0, simulator.actions, device=simulator.device)  # one after another
        self._networks: list[Mlp] = []  # of the components that are networks, seat by seat
        self._stack: Mlp | None = None  # the same, if all are
        self.extend(members)

    def __len__(self) -> int:
        return len(self.members)

    @property
    def seats(self) -> tuple[int, ...]:
        """Those that must each be measured. Even in a symmetric game, a user's member may differ by seat."""
        alike = self.simulator.symmetric and all(member.ignores_seat for member in self.members)
        return (0,) if alike else SEATS

    def extend(self, members: Sequence[Policy]) -> None:
        """It makes new lists, so that a copy is left as it was."""
        known = len(self._components)
        for member in members:
            chances = np.array([[chance for chance, _ in member.components(seat)] for seat in SEATS])
            self._first_components = [*self._first_components, len(self._components)]
            self._chances = [*self._chances, chances]
            self._components = [*self._components, *(policy for _, policy in member.components(0))]
        self.members, added = [*self.members, *members], self._components[known:]
        if (table := self.simulator.table) is not None:
            self._tables = torch.cat([self._tables, *(_cumulative_table(table, policy) for policy in added)])
        elif added:
            networks = [n for policy in added if isinstance(policy, NetworkPolicy) for n in policy.networks]
            self._networks = [*self._networks, *(network.trimmed() for network in networks)]
            self._stack = (
                stacked(self._networks) if len(self._networks) == 2 * len(self._components) else None
            )

    def joined(self, members: Sequence[Policy]) -> "FrozenPopulation":
        larger = copy.copy(self)
        larger.extend(members)
        return larger

    def _draw_components(self, members: Ints, seats: Ints, generator: torch.Generator) -> Ints:
        if len(self._components) == len(self.members):
            return members
        uniforms = torch.rand(len(members), generator=generator, device=generator.device).tolist()
        drawn = []
        for member, seat, uniform in zip(members, seats, uniforms, strict=True):
            totals = self._chances[member][seat].cumsum()
            drawn.append(
                self._first_components[member] + np.searchsorted(totals, uniform * totals[-1], "right")
            )
        return np.array(drawn)

    def actor(self, members: Ints, seats: Ints, generator: torch.Generator) -> Actor:
        """Plays, in each group of episodes, that member in that seat."""
        components = self._draw_components(members, seats, generator)
        if self.simulator.table is not None:
            return self._looking_up(components * len(self.simulator.table), generator)
        if self._stack is not None:
            return self._computing(self._logits(self._stack, 2 * components + seats), generator)
        return self._asking(components, seats, generator)

    def _looking_up(self, first_rows: Ints, generator: torch.Generator) -> Actor:
        offsets = per_episode(self.simulator, first_rows)

        def act(turn: Turn) -> Tensor:
            assert turn.keys is not None
            rows = self.simulator.live(turn)
            cumulative = pick(self._tables, pick(turn.keys + offsets, rows))
            return scatter(draw(cumulative.T, generator), rows, len(offsets))

        return act

    def _computing(self, logits: Callable[[Tensor], Tensor], generator: torch.Generator) -> Actor:
        def act(turn: Turn) -> Tensor:
            features, masks = self.simulator.observe(turn, None)
            return draw((logits(features) + masks).T.softmax(0).cumsum(0), generator)

        return act

    def _logits(self, stack: Mlp, networks: Ints) -> Callable[[Tensor], Tensor]:
        """On a CPU, neighbouring groups that share a network make one product. Else each has a copy of it."""
        simulator = self.simulator
        starts = np.flatnonzero(np.diff(networks, prepend=-1))
        if simulator.compacts and 2 * starts.size <= networks.size:
            runs = [self._networks[network] for network in networks[starts]]
            lengths = (np.diff(starts, append=networks.size) * simulator.group).tolist()
            return lambda x: torch.cat([run(part) for run, part in zip(runs, x.split(lengths), strict=True)])
        chosen = torch.from_numpy(networks).to(simulator.device)
        copies = stack.map(lambda tensor: pick(tensor, chosen))
        return lambda x: copies(x.view(len(chosen), simulator.group, -1)).flatten(0, 1)

    def _asking(self, components: Ints, seats: Ints, generator: torch.Generator) -> Actor:
        """The general way: one call for each policy and seat."""
        callers = []
        for component, seat in sorted(set(zip(components.tolist(), seats.tolist(), strict=True))):
            plays = per_episode(self.simulator, (components == component) & (seats == seat))
            callers.append((self._components[component], seat, plays))

        def act(turn: Turn) -> Tensor:
            features, masks = self.simulator.observe(turn, None)
            probabilities = torch.ones_like(masks)  # for the episodes in which nobody is asked
            for policy, seat, plays in callers:
                rows = (plays if turn.active is None else plays & turn.active).nonzero()[:, 0]
                if len(rows):
                    states = [turn.states[row] for row in rows.tolist()] if turn.states else ()
                    observations = Observations(features[rows], states=states)
                    probabilities[rows] = policy.probabilities(observations, masks[rows] == 0, seat)
            return draw(probabilities.T.cumsum(0), generator)

        return act

    def meet(
        self, own: Ints, rivals: "FrozenPopulation", other: Ints, seats: Ints, generator: torch.Generator
    ) -> Tensor:
        """The returns of the `own` members, in their `seats`, against the `other` rivals: (groups, group size)."""
        groups_at_once, returns = self.simulator.batch // self.simulator.group, []
        for at in range(0, len(seats), groups_at_once):
            part = slice(at, at + groups_at_once)
            actors = (
                self.actor(own[part], seats[part], generator),
                rivals.actor(other[part], 1 - seats[part], generator),
            )
            returns.append(play(self.simulator, seats[part], actors, generator).returns)
        return torch.cat(returns).view(len(seats), -1)
