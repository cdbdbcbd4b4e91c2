"""The members that a responder meets while it learns. Unlike a rival in play, a judge may read their chances."""

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Turn
from counterplay_engine.games.simulators.tensors import draw, pick
from counterplay_engine.kernel import Ints
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.rollouts import allot, generator_from, per_episode
from counterplay_engine.policies.base import Observations, Policy


class Opposition:
    """For one batch, in which `members` gives the member of each group of episodes."""

    def __init__(
        self, population: FrozenPopulation, members: Ints, seat: int, rng: np.random.Generator
    ) -> None:
        simulator = self._simulator = population.simulator
        self._seat, self._generator = seat, generator_from(rng, simulator.device)
        self._count = len(members) * simulator.group
        self._from_table = None
        self._players: list[tuple[Policy, Tensor]] = []  # each with the episodes that it plays
        if simulator.table is not None:
            self._from_table = population.actor(members, np.full_like(members, seat), self._generator)
            return
        for member in np.unique(members).tolist():
            chances, policies = zip(*population.members[member].components(seat), strict=True)
            drawn = np.full_like(members, -1)
            drawn[members == member] = allot(np.array(chances), int((members == member).sum()), rng)
            for component in np.unique(drawn[drawn >= 0]).tolist():
                self._players.append(
                    (policies[component], per_episode(simulator, drawn == component).nonzero()[:, 0])
                )

    def reply(self, turn: Turn) -> tuple[Tensor, Tensor | None]:
        """Each episode's action and, except in a tree, its chances. Where nobody acts, that is action 0."""
        if self._from_table is not None:
            return self._from_table(turn), None
        chances = torch.zeros(self._count, self._simulator.actions, device=self._simulator.device)
        chances[:, 0] = 1.0
        for policy, episodes in self._players:
            rows = episodes if turn.active is None else episodes[pick(turn.active, episodes)]
            if len(rows):
                features, masks = self._simulator.observe(turn, rows)
                states = [turn.states[row] for row in rows.tolist()] if turn.states else ()
                answers = policy.probabilities(Observations(features, states=states), masks == 0, self._seat)
                chances.index_copy_(0, rows, answers.float())
        return draw(chances.T.cumsum(0), self._generator), chances
