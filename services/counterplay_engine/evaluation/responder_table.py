"""The matrix game between one seat's responders and a population's members, from sampled episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.matrix import solve_cold
from counterplay_engine.evaluation.regression import network_arrays, network_from
from counterplay_engine.evaluation.responders import Responder
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.rollouts import allot, generator_from, play
from counterplay_engine.named_arrays import Arrays, nest, unnest

_LEAST_EPISODES = 16  # behind an entry


class Score(NamedTuple):
    mean: float
    variance: float  # of that mean


class ResponderTable:
    """No responder is ever dropped, so a weakness that was found once is never lost."""

    def __init__(self, seat: int, clock: Clock) -> None:
        self._seat, self._clock = seat, clock
        self.responders: list[Responder] = []
        self._sums, self._episodes = np.zeros((2, 0, 0))  # (responders, members)

    @property
    def means(self) -> Floats:
        return np.asarray(self._sums / self._episodes)

    @property
    def cautious_means(self) -> Floats:
        """Less the most that a standard error can be, so that no responder is chosen for a few lucky episodes."""
        return np.asarray(self.means - 1 / np.sqrt(self._episodes))

    def forget_members(self) -> None:
        self._sums, self._episodes = np.zeros((2, len(self.responders), 0))

    def _returns(
        self, population: FrozenPopulation, responder: int, members: Ints, rng: np.random.Generator
    ) -> Floats:
        """What the responder wins in one group of episodes against each of these members: (members, group size)."""
        simulator, returns = population.simulator, []
        generator, groups_at_once = generator_from(rng, simulator.device), simulator.batch // simulator.group
        for at in range(0, len(members), groups_at_once):
            self._clock.expired()
            part = members[at : at + groups_at_once]
            seats = np.full_like(part, self._seat)
            own = self.responders[responder].actor(simulator, len(part) * simulator.group)
            rollout = play(simulator, seats, (own, population.actor(part, 1 - seats, generator)), generator)
            returns.append(rollout.returns.view(len(part), -1))
        return torch.cat(returns).cpu().numpy().astype(float)

    def _record(self, population: FrozenPopulation, groups: Ints, rng: np.random.Generator) -> None:
        """Play this many more groups of episodes for each entry, (responders, members)."""
        group, count = population.simulator.group, len(population)
        for responder in np.flatnonzero(groups.any(1)).tolist():
            members = np.arange(count).repeat(groups[responder])
            returns = self._returns(population, responder, members, rng)
            self._sums[responder] += np.bincount(members, returns.sum(1), count)
            self._episodes[responder] += group * groups[responder]

    def sample(
        self, population: FrozenPopulation, weights: Floats, episodes: int, rng: np.random.Generator
    ) -> None:
        """Share more episodes among the entries by these weights, (responders, members)."""
        cells = allot(weights.ravel(), max(episodes // population.simulator.group, 1), rng)
        self._record(population, np.bincount(cells, minlength=weights.size).reshape(weights.shape), rng)

    def extend(
        self, population: FrozenPopulation, responders: Sequence[Responder], rng: np.random.Generator
    ) -> None:
        """Take in these responders and any new members, with the least sample for each new entry."""
        self.responders += responders
        rows, columns = self._sums.shape
        more = (0, len(self.responders) - rows), (0, len(population) - columns)
        self._sums, self._episodes = np.pad(self._sums, more), np.pad(self._episodes, more)
        least_groups = max(_LEAST_EPISODES // population.simulator.group, 1)
        self._record(population, least_groups * (self._episodes == 0), rng)

    def solve(self, members: Ints | None = None) -> Profile:
        """The equilibrium's mixtures of the responders and of the members, of which only these may be used."""
        payoffs = self.cautious_means
        members = np.arange(payoffs.shape[1]) if members is None else members
        mixture = np.zeros(payoffs.shape[1])
        # Halved, as the solver takes payoffs within ±1.
        responders, mixture[members] = solve_cold(payoffs[:, members] / 2, self._clock.unlimited())
        return responders, mixture

    def score(
        self, population: FrozenPopulation, weights: Floats, episodes: int, rng: np.random.Generator
    ) -> Score:
        """The mean over entries drawn by these weights, on fresh episodes that no choice has rested on."""
        cells = allot(weights.ravel(), max(episodes // population.simulator.group, 2), rng)
        responders, members = np.divmod(cells, len(population))
        returns = np.concatenate(
            [
                self._returns(population, row, members[responders == row], rng)
                for row in np.unique(responders).tolist()
            ]
        )
        return Score(float(returns.mean()), float(returns.var(ddof=1)) / returns.size)

    def save(self) -> Arrays:
        arrays: Arrays = {"sums": self._sums.copy(), "episodes": self._episodes.copy()}
        for number, responder in enumerate(self.responders):
            for name, network in responder._asdict().items():
                if network:
                    arrays |= nest(f"{name}{number}", network_arrays(network))
        return arrays

    def restore(self, arrays: Arrays, device: torch.device) -> None:
        self._sums, self._episodes = arrays["sums"].copy(), arrays["episodes"].copy()
        self.responders = []
        for number in range(len(self._sums)):
            values, predictor = (unnest(f"{name}{number}", arrays) for name in Responder._fields)
            self.responders.append(
                Responder(
                    network_from(values, device), network_from(predictor, device) if predictor else None
                )
            )
