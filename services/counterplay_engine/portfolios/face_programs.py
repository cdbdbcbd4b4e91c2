"""The free player's best and worst restricted equilibria, by linear programs on the optimal face."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp, sequence_lp
from counterplay_engine.equilibria.optimal_face import OptimalFace
from counterplay_engine.equilibria.solve import EXACT
from counterplay_engine.errors import SolverError
from counterplay_engine.games.sequence_form import forbidden
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.games.sequence_form.pure_plans import count_plans, pure_plans
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.problem import Problem

MAX_ENUMERATED = 1024  # pure responses in a tree, each of which takes an LP
_SLACKS = (1e-11, 1e-9)  # by how much the face is thickened: the second only if the first defeats the solver
_LARGEST_COEFFICIENT = 1e6  # an objective's outliers are cut off here, or they would hide the rest of it
_STARTS, _ALTERNATIONS = 6, 12


class Choice(NamedTuple):
    """The free player's plan, and how its cost stands to that of the utility."""

    plan: Floats
    kind: str = "exact"  # or "lower_bound", "upper_bound" or "unfinished"


class FacePrograms:
    """`equilibrium` is a pair of plans in `restricted`, the game that a portfolio leaves."""

    def __init__(
        self, problem: Problem, restricted: SequenceForm, equilibrium: Profile, clock: Clock
    ) -> None:
        self._problem, self._known, self._clock = problem, equilibrium[0], clock
        self._face = OptimalFace(restricted, equilibrium)
        self._usable = self._face.subgame.form.treeplexes[0]
        self._against_members = self._face.subgame.form.to_scipy(0).T.tocsr()[1:] / self._face.stake

    def _maximise(self, program: lp.Program) -> Floats:
        """The best plan on the face, for a program whose first variables are the usable sequences."""
        from scipy import sparse

        rows, face = self._against_members.copy(), self._face
        rows.resize(rows.shape[0], program.objective.size)

        def is_on_face(solution: lp.Solution) -> bool:
            return face.shortfall(face.whole_plan(solution.primal)) <= EXACT

        def solve(slack: float) -> Floats:
            on_face = program._replace(
                matrix=sparse.vstack([program.matrix, rows]),
                row_lower=np.append(
                    program.row_lower, np.full(rows.shape[0], face.guarantee / face.stake - slack)
                ),
                row_upper=np.append(program.row_upper, np.full(rows.shape[0], np.inf)),
            )
            return face.whole_plan(lp.maximise(on_face, self._clock, accept=is_on_face).primal)

        try:
            return solve(_SLACKS[0])
        except SolverError:
            return solve(_SLACKS[1])

    def _full_game(self) -> SequenceForm:
        """The full game with only the usable sequences, and its outliers cut off."""
        allowed = self._face.usable, np.ones(self._problem.restricted.sequences, bool)
        form = forbidden.Subgame.of(self._problem.form, allowed).form
        stake = self._problem.stake
        return (
            forbidden.clipped(form, _LARGEST_COEFFICIENT * stake, stake)
            if form.payoffs.has_outliers
            else form
        )

    def best(self) -> Choice:
        form = self._full_game()
        try:
            return Choice(self._maximise(sequence_lp.program(*form.treeplexes, form.to_scipy(1))))
        except (lp.OutOfTime, SolverError):
            return Choice(self._known, "upper_bound")

    def _worst_against(self, response: Floats) -> Floats:
        wins = self._problem.form.gradient(0, response)[self._face.usable] / self._problem.stake
        # Huge losses are the answer if they can be had, so their order is kept.
        wins = np.where(
            wins < -_LARGEST_COEFFICIENT, -_LARGEST_COEFFICIENT * np.log10(np.abs(wins) + 10), wins
        )
        flow, size = sequence_lp.flow_matrix(self._usable), self._usable.sequences
        root = np.eye(1, flow.shape[0])[0]
        objective = -np.minimum(wins, _LARGEST_COEFFICIENT)
        return self._maximise(lp.Program(objective, flow, root, root, np.zeros(size), np.ones(size)))

    def _alternating(self, start: Floats) -> Iterator[Floats]:
        """Each plan is the worst against the punishment of the one before, until that stops hurting."""
        plan, wins = start, np.inf
        for _ in range(_ALTERNATIONS):
            yield (plan := self._worst_against(self._problem.punish(plan)))
            before, wins = wins, self._problem.punishment(plan)[1]
            if wins > before - EXACT:
                return

    def _pure_responses(self) -> Iterator[Floats]:
        problem = self._problem
        if not problem.is_matrix:
            return iter(pure_plans(problem.restricted))
        return (problem.plans(problem.pure([column]))[0] for column in range(problem.payoffs.shape[1]))

    def worst(self, hint: Floats | None = None) -> Choice:
        """The worst against each pure response or, with too many, the worst that alternation finds from `hint`."""
        problem, free = self._problem, self._problem.free
        if count_plans(self._usable) == 1:
            return Choice(self._known)
        enumerable = problem.is_matrix or count_plans(problem.restricted) <= MAX_ENUMERATED
        searches: Iterator[Iterator[Floats]]  # each gives some plans, and may fail on its own
        if enumerable:
            searches = (map(self._worst_against, [response]) for response in self._pure_responses())
        else:
            rng = np.random.default_rng(0)
            # The fourth power makes a random policy lean on a few actions, as the worst ones do.
            starts = [free.plan(free.policy(rng.random(free.sequences) ** 4)) for _ in range(_STARTS - 1)]
            searches = map(self._alternating, [self._known if hint is None else hint, *starts])
        worst, lowest, complete = self._known, problem.punishment(self._known)[1], enumerable
        for search in searches:
            try:
                if self._clock.expired():
                    raise lp.OutOfTime
                for plan in search:
                    if (wins := problem.punishment(plan)[1]) < lowest:
                        worst, lowest = plan, wins
            except SolverError:
                complete = False
            except lp.OutOfTime:
                return Choice(worst, "lower_bound")
        return Choice(worst, "exact" if complete else "lower_bound")

    def worst_by_milp(self) -> Choice:
        """The paper's program, in a matrix. Its variables are the plan, a binary for each response, and the utility.

        A binary that is 0 switches its response's row off, by a constant that must be as large as the payoffs.
        """
        form = self._full_game()
        if form.payoffs.has_outliers:  # so large a constant would let rounding switch rows off
            return self.worst()
        payoffs = form.to_scipy(0).toarray()[:, 1:]  # (1 + usable actions, responses)
        (size, responses), switch = payoffs.shape, 2.0
        matrix = np.zeros((3 + responses, size + responses + 1))
        matrix[0, 0] = matrix[1, 1:size] = matrix[2, size:-1] = 1.0
        matrix[3:] = np.hstack([payoffs.T, switch * np.eye(responses), -np.ones((responses, 1))])
        program = lp.Program(
            objective=np.append(np.zeros(size + responses), -1.0),
            matrix=matrix,
            row_lower=np.append(np.ones(3), np.full(responses, -np.inf)),
            row_upper=np.append(np.ones(3), np.full(responses, switch)),
            lower=np.append(np.zeros(size + responses), -1.0),
            upper=np.ones(size + responses + 1),
            integers=range(size, size + responses),
        )
        try:
            return Choice(self._maximise(program))
        except lp.OutOfTime:
            return Choice(self._known, "lower_bound")
        except SolverError:  # near-duplicates are beyond the MILP solver's tolerances
            return self.worst()
