"""Regularised Nash Dynamics on the sequence form.

Each player's payoff is penalised by the KL divergence from a reference policy. Mirror steps approach the
regularised game's one equilibrium, which then becomes the reference.
"""

from collections.abc import Iterator

import numpy as np

from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.rows import Rows, multiply
from counterplay_engine.games.sequence_form.treeplex import Treeplex, realise
from counterplay_engine.kernel import Floats, kernel

_LOG, _REFERENCE, _LOCAL, _PLAN, _VALUE, _STAKE = range(6)
_PENALTY = 0.02
_RATE = 0.5
_STEPS_PER_REFERENCE = 300
_LOWEST_LOG = -25.0  # an action stays close enough to return quickly once it is worth playing


@kernel
def _step(treeplex: Treeplex, own: Floats, t: int, change: Floats) -> None:
    """One player's step t, with the gradient and the stakes in the state. `change` may be empty.

    Counterfactual values shrink with the chance of getting there. Measuring them against the payoff at
    stake, which shrinks alike, lets one rate and one penalty serve the whole tree.
    """
    start, parent = treeplex
    log, reference, local = own[_LOG], own[_REFERENCE], own[_LOCAL]
    value, stake = own[_VALUE], own[_STAKE]
    if t % _STEPS_PER_REFERENCE == 0:
        for s in range(log.size):
            reference[s] = log[s]
    for s in range(change.size):
        change[s] = -local[s + 1]
    for i in range(parent.size - 1, -1, -1):
        first, last = start[i], start[i + 1]
        scale, top, total = 1e-200, -np.inf, 0.0
        for s in range(first, last):
            scale = max(scale, stake[s])
        for s in range(first, last):
            regularised = value[s] - _PENALTY * scale * (log[s] - reference[s])
            value[parent[i]] += local[s] * regularised
            stake[parent[i]] += local[s] * stake[s]
            log[s] += _RATE * regularised / scale
            top = max(top, log[s])
        for s in range(first, last):
            log[s] = max(log[s] - top, _LOWEST_LOG)
            local[s] = np.exp(log[s])
            total += local[s]
        normaliser = np.log(total)
        for s in range(first, last):
            local[s] /= total
            log[s] -= normaliser
    realise(treeplex, local, own[_PLAN])
    for s in range(change.size):
        change[s] += local[s + 1]


@kernel
def _run(
    treeplexes: tuple[Treeplex, Treeplex],
    payoffs: tuple[Rows, Rows],
    sizes: tuple[Rows, ...],
    states: Profile,
    done: int,
    updates: Floats,
) -> None:
    """Take a step for each row of `updates`; if it has columns, record player 2's change of policy there."""
    for t in range(updates.shape[0]):
        for seat in range(2):
            own, opponent_plan = states[seat], states[1 - seat][_PLAN]
            multiply(payoffs[seat], opponent_plan, own[_VALUE])
            multiply(sizes[seat], opponent_plan, own[_STAKE])
            _step(treeplexes[seat], own, done + t, updates[t] if seat == 1 else updates[t, :0])


class RegularisedNashDynamics:
    def __init__(self, form: SequenceForm, start: Profile | None = None) -> None:
        """`start` must give every action some probability."""
        self._form = form
        self._done = 0
        self._sizes = tuple(rows._replace(value=np.abs(rows.value)) for rows in form.payoffs.rows or ())
        self._states = (
            np.zeros((6, form.treeplexes[0].sequences)),
            np.zeros((6, form.treeplexes[1].sequences)),
        )
        for seat, state, policy in zip(SEATS, self._states, start or form.uniform(), strict=True):
            state[_LOCAL, 1:], state[_LOG, 1:] = policy, np.log(policy)
            state[_PLAN] = form.treeplexes[seat].plan(policy)

    def _fill(self, updates: Floats) -> Floats:
        form, states = self._form, self._states
        if form.payoffs.rows:  # the whole loop is compiled, which a small game needs
            _run(form.treeplexes, form.payoffs.rows, self._sizes, states, self._done, updates)
        else:
            for t, change in enumerate(updates, self._done):
                for seat in SEATS:
                    form.payoffs.gradient(seat, states[1 - seat][_PLAN], states[seat][_VALUE])
                    form.payoffs.stakes(seat, states[1 - seat][_PLAN], states[seat][_STAKE])
                    _step(form.treeplexes[seat], states[seat], t, change if seat == 1 else change[:0])
        self._done += len(updates)
        return updates

    def advance(self, iterations: int) -> None:
        self._fill(np.empty((iterations, 0)))

    def updates(self, iterations: int) -> Floats:
        """Advance, and return each step's change to player 2's policy: (iterations, policy length)."""
        return self._fill(np.empty((iterations, self._form.treeplexes[1].sequences - 1)))

    def plan(self, seat: int) -> Floats:
        return np.array(self._states[seat][_PLAN])

    def candidates(self) -> Iterator[Profile]:
        yield self._states[0][_LOCAL, 1:].copy(), self._states[1][_LOCAL, 1:].copy()
