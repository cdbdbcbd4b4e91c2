"""The least exploitable mixture of one seat's members, kept up to date as members arrive."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import best_response
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.errors import SolverError
from counterplay_engine.evaluation import cutting_planes
from counterplay_engine.evaluation.cutting_planes import Cuts
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.sparse_response import ReachTracker
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.rows import RowStack
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays, nest, unnest

_MAX_RESTARTS = 200
_MASTER_ERROR = 100  # how many times the usual gap an ill-conditioned master may leave
_MAX_FAILURES = 2  # after which the master needs more than the simplex method


class Optimum(NamedTuple):
    mixture: Floats
    guarantee: float  # what that mixture is sure to win, normalised
    cuts: Cuts


def _resized(array: NDArray[Any], *shape: int) -> NDArray[Any]:
    out = np.zeros(shape, array.dtype)
    out[tuple(map(slice, array.shape))] = array
    return out


def _trimmed(cuts: Cuts) -> NDArray[Any]:
    """In a large game, the longest pure plan is far longer than any that is found."""
    return cuts.sequences[:, : cuts.lengths.max(initial=0)]


class Hull:
    """Each member is known by its gradient: what each of the responder's sequences earns against it."""

    def __init__(self, responder: Treeplex, gap: float = cutting_planes.GAP) -> None:
        """The optimum's guarantee is found to within `gap`."""
        self.responder, self._gap = responder, gap
        self.gradients = RowStack(responder.sequences)
        self.responses = 0  # worked out so far, which is the measure of its work
        self._tracker = ReachTracker(responder, self.gradients)
        self._longest_plan = cutting_planes.longest_plan(responder)
        sequences = np.empty((0, 0), np.uint32)
        flags = np.empty(0, np.bool_)
        cuts = Cuts(sequences, np.empty(0, np.int64), np.empty((0, 0)), np.empty(0), flags, flags)
        self.optimum = Optimum(np.empty(0), -np.inf, cuts)

    def extend(self, gradients: Iterable[Floats]) -> None:
        for gradient in gradients:
            self.gradients.push(gradient)
        self.optimum = self._solve(-np.inf)

    def optimum_with(self, gradient: Floats, floor: float) -> Optimum:
        """The optimum if this member joined; or something worse, if that would not guarantee over `floor`."""
        self.gradients.push(gradient)
        try:
            return self._solve(floor, with_candidate=True)
        finally:
            self.gradients.pop()

    def counter(self, optimum: Optimum) -> Floats:
        """The responder's plan that holds every mixture of the members to the optimum's guarantee."""
        plan = np.zeros(self.responder.sequences)
        cutting_planes.mix_cuts(optimum.cuts, plan)
        return plan

    def save(self) -> Arrays:
        mixture, guarantee, cuts = self.optimum
        live = slice(np.count_nonzero(cuts.lengths))
        _, lengths, payoffs, weights, tight, used = cuts
        sequences = _trimmed(cuts)
        cuts = Cuts(sequences[live], lengths[live], payoffs[:, live].copy(), weights[live], tight, used[live])
        return {"mixture": mixture, "guarantee": np.array([guarantee]), **nest("cuts", cuts._asdict())}

    def restore(self, gradients: Iterable[Floats], arrays: Arrays) -> None:
        for gradient in gradients:
            self.gradients.push(gradient)
        self.optimum = Optimum(
            arrays["mixture"], float(arrays["guarantee"][0]), Cuts(**unnest("cuts", arrays))
        )

    def _solve(self, floor: float, with_candidate: bool = False) -> Optimum:
        mixture, guarantee, old = self.optimum
        members = len(self.gradients)
        slots = 2 * members + 16
        cuts = Cuts(
            _resized(_trimmed(old), slots, self._longest_plan),
            _resized(old.lengths, slots),
            _resized(old.payoffs, members, slots),
            np.zeros(slots),
            _resized(old.tight, members),
            _resized(old.used, slots),
        )
        for member in range(mixture.size, members):
            cutting_planes.price(cuts, member, self.gradients[member])
        mixture = _resized(mixture, members) if mixture.size else np.full(members, 1 / members)
        rows, reach, failures = self.gradients.rows, self._tracker.reach(with_candidate), 0
        # Each restart rebuilds the tableau from the payoffs, which clears its rounding errors.
        for _ in range(_MAX_RESTARTS):
            status, guarantee, responses = cutting_planes.tighten(
                self.responder, rows, reach, cuts, mixture, guarantee, floor, self._gap, 4 * slots
            )
            self.responses += responses
            if status in (cutting_planes.CONVERGED, cutting_planes.ABANDONED):
                return Optimum(mixture, guarantee, cuts)
            failures += status == cutting_planes.FAILED
            if failures == _MAX_FAILURES:
                break
        return self._solve_with_exact_master(Optimum(mixture, guarantee, cuts), floor)

    def _solve_with_exact_master(self, start: Optimum, floor: float) -> Optimum:
        """The same cutting planes, far more slowly, for outliers and near-duplicates that defeat the kernel."""
        mixture, guarantee, cuts = start
        responses, table = RowStack(self.responder.sequences), np.empty((mixture.size, 0))
        for length, sequences in zip(cuts.lengths, cuts.sequences, strict=True):
            if length:
                responses.push(np.bincount(sequences[:length], minlength=responses.width).astype(float))
                table = np.column_stack([table, -self.gradients.times(responses[len(responses) - 1])])
        query, weights, upper, tolerance = mixture, np.empty(0), np.inf, 0.0
        while True:
            if len(responses):
                query, weights = solve(MatrixGame(table), Clock(), tolerance=cutting_planes.GAP / 4).policies
                upper = float((table @ weights).max())
                tolerance = cutting_planes.GAP * max(float(query @ np.abs(table) @ weights), 1.0)
            gradient = self.gradients.mix(query)
            response = best_response(self.responder, gradient)
            if -(gradient @ response) > guarantee:
                mixture, guarantee = query, -float(gradient @ response)
            payoffs = -self.gradients.times(response)
            is_known = (
                (table == payoffs[:, None]).all(axis=0).any()
            )  # then the master's own error is all that is left
            if upper <= floor or upper - guarantee <= tolerance or is_known:
                break
            responses.push(response)
            table = np.column_stack([table, payoffs])
        if upper > floor and upper - guarantee > _MASTER_ERROR * tolerance:
            raise SolverError(f"the least exploitable mixture of {mixture.size} members did not converge")

        for array in (cuts.lengths, cuts.weights, cuts.tight, cuts.used):
            array[:] = 0
        for slot, kept in enumerate(np.flatnonzero(weights).tolist()):
            played = np.flatnonzero(responses[kept]).astype(np.uint32)
            cutting_planes.store(cuts, slot, played, table[:, kept].copy())
            cuts.weights[slot] = weights[kept]
        return Optimum(mixture, guarantee, cuts)


def least_exploitable(hulls: Sequence[Hull]) -> Measurement:
    first, second = (hull.optimum for hull in hulls)
    return Measurement(max(-first.guarantee - second.guarantee, 0.0) / 2, (first.mixture, second.mixture))


def population_exploitability(form: SequenceForm, members: Iterable[Profile], shared: bool) -> Measurement:
    """The least exploitability of any mixture of these policies, with one mixture or one for each seat."""
    # For each member, what each seat's sequences earn against it. Only one member is held at a time.
    gradients = (
        [form.gradient(seat, form.treeplexes[1 - seat].plan(member[1 - seat])) for seat in SEATS]
        for member in members
    )
    if not shared:
        hulls = [Hull(form.treeplexes[1 - seat]) for seat in SEATS]
        for pair in gradients:
            for seat, hull in enumerate(hulls):
                hull.gradients.push(pair[1 - seat])
        for hull in hulls:
            hull.extend([])
        return least_exploitable(hulls)

    # One responder plays both seats: its treeplex is the two side by side, sharing the empty sequence.
    first, second = form.treeplexes
    offset = np.uint32(first.sequences - 1)
    start = np.concatenate([first.start, second.start[1:] + offset])
    hull = Hull(Treeplex(start, np.concatenate([first.parent, second.parent + offset * (second.parent > 0)])))
    hull.extend(np.concatenate([a[:1] + b[:1], a[1:], b[1:]]) / 2 for a, b in gradients)
    mixture, guarantee, _ = hull.optimum
    return Measurement(max(-guarantee, 0.0), (mixture, mixture))
