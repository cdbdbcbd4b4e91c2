"""The same work, done by OpenSpiel, LiteEFG and SciPy."""

import contextlib
import io
import random
import time
from typing import Any

import numpy as np
import pyspiel
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from counterplay_engine.equilibria import sequence_lp
from tests.references import value


class LiteEfg:
    """Its DCFR, the quickest of its methods on these games."""

    def __init__(self, name: str) -> None:
        import LiteEFG
        from LiteEFG.baselines import DCFR

        with contextlib.redirect_stdout(io.StringIO()):
            self._graph, self._game = DCFR.graph(), LiteEFG.OpenSpielEnv(pyspiel.load_game(name))
            self._game.set_graph(self._graph)
            self._graph.update_graph(self._game)

    def exploitability(self) -> float:
        return sum(self._game.exploitability(self._graph.current_strategy("average-iterate"))) / 2

    def solve(self, tolerance: float) -> None:
        while self.exploitability() > tolerance:
            for _ in range(20):
                self._graph.update_graph(self._game)


def openspiel_psro(name: str, iterations: int) -> None:
    from open_spiel.python import policy
    from open_spiel.python.algorithms.psro_v2 import best_response_oracle, psro_v2

    game = pyspiel.load_game(name)
    uniform = policy.TabularPolicy(game)
    oracle = best_response_oracle.BestResponseOracle(game=game, policy=uniform)
    settings = {
        "training_strategy_selector": "probabilistic",
        "meta_strategy_method": "nash",
        "sample_from_marginals": True,
    }
    solver = psro_v2.PSROSolver(game, oracle, 100, [uniform.__copy__() for _ in range(2)], **settings)
    for _ in range(iterations):
        solver.iteration()


def population_exploitability(form: Any, members: list[Any]) -> float:
    """A cold LP for each seat, in normalised payoffs."""
    total = 0.0
    for seat in (0, 1):
        gradients = np.array(
            [form.gradient(1 - seat, form.treeplexes[seat].plan(m[seat])) for m in members]
        ).T
        flow = sequence_lp.flow_matrix(form.treeplexes[1 - seat])
        size, sets = len(members), flow.shape[0]
        rows, weights = sparse.hstack([gradients, -flow.T]), [[1] * size + [0] * sets]
        bounds = [(0, None)] * size + [(None, None)] * sets
        total += linprog(
            np.eye(1, size + sets, size)[0], rows, np.zeros(len(gradients)), weights, [1], bounds
        ).fun
    return total / 2


def pessimistic_milp(payoffs: Any, columns: list[int]) -> float:
    """The paper's program for one pure portfolio. The variables are x, a binary for each column, and u."""
    (m, n), restricted = payoffs.shape, payoffs[:, columns]
    constraints = [
        LinearConstraint(np.r_[np.ones(m), np.zeros(n + 1)], 1, 1),
        LinearConstraint(np.r_[np.zeros(m), np.ones(n), 0], 1, 1),
        LinearConstraint(np.c_[restricted.T, np.zeros((len(columns), n + 1))], value(restricted) - 1e-9),
        LinearConstraint(np.c_[payoffs.T, 2 * np.eye(n), -np.ones(n)], ub=2),
    ]
    integers, bounds = np.r_[np.zeros(m), np.ones(n), 0], Bounds(np.r_[np.zeros(m + n), -1], 1)
    return milp(np.eye(m + n + 1)[-1], constraints=constraints, integrality=integers, bounds=bounds).fun


def mixed_bound_milp(payoffs: Any, k: int) -> float | None:
    """The best guarantee on k rows that tie as best responses, or None if that takes over a minute."""
    m, n = payoffs.shape
    x, y, z, w, t = np.split(np.eye(2 * m + n + 2), np.cumsum([m, n, m, 1]))
    constraints = [
        LinearConstraint([x.sum(0), y.sum(0), z.sum(0)], [1, 1, 0], [1, 1, k]),
        LinearConstraint(np.vstack([x - z, w - payoffs.T @ x, payoffs @ y - t]), ub=0),
        LinearConstraint(t - payoffs @ y + 2 * z, ub=2),
    ]
    bounds, options = Bounds(-(w + t)[0], 1), {"time_limit": 60}
    answer = milp(-w[0], constraints=constraints, integrality=z.sum(0), bounds=bounds, options=options)
    return -answer.fun if answer.success else None


def yardstick(name: str, decisions: int = 300_000) -> float:
    """Decisions a CPU second in random play through OpenSpiel, reading the tensor at each."""
    game, made, began = pyspiel.load_game(name), 0, time.process_time()
    while made < decisions:
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(random.choice(state.legal_actions()))
                continue
            movers = (0, 1) if state.is_simultaneous_node() else (state.current_player(),)
            actions = [
                random.choice(state.legal_actions(p)) for p in movers if state.information_state_tensor(p)
            ]
            state.apply_actions(actions) if len(movers) == 2 else state.apply_action(actions[0])
            made += len(movers)
    return made / (time.process_time() - began)
