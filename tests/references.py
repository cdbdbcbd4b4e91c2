"""Answers from outside the product: plain SciPy programs and brute force."""

from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize
from scipy.special import logsumexp, softmax

CASES = Path(__file__).parent / "cases"
RPS = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]])


@st.composite
def matrices(draw, most=6):
    """Half of them are full of ties."""
    shape = draw(st.integers(1, most)), draw(st.integers(1, most))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    return rng.integers(-1, 2, shape).astype(float) if draw(st.booleans()) else rng.uniform(-1, 1, shape)


def value(payoffs, method="highs"):
    m, n = payoffs.shape
    rows, total = np.hstack([-payoffs.T, np.ones((n, 1))]), [[1.0] * m + [0.0]]
    bounds = [(0, None)] * m + [(None, None)]
    return -linprog([0] * m + [-1], rows, np.zeros(n), total, [1], bounds, method=method).fun


def exploitability(payoffs, strategies):
    return ((payoffs @ strategies[1]).max() - (strategies[0] @ payoffs).min()) / 2


def pessimistic_cost(payoffs, portfolio):
    restricted = payoffs @ np.transpose(portfolio)
    floor, total = np.full(len(portfolio), 1e-10 - value(restricted)), np.ones((1, len(payoffs)))
    return value(payoffs) - min(linprog(column, -restricted.T, floor, total, [1]).fun for column in payoffs.T)


def optimistic_cost(payoffs, portfolio, slack=1e-10):
    (m, n), restricted = payoffs.shape, payoffs @ np.transpose(portfolio)
    rows = np.block([[-payoffs.T, np.ones((n, 1))], [-restricted.T, np.zeros((len(portfolio), 1))]])
    limits = np.append(np.zeros(n), np.full(len(portfolio), slack - value(restricted)))
    bounds = [(0, None)] * m + [(None, None)]
    return value(payoffs) + linprog([0] * m + [-1], rows, limits, [[1.0] * m + [0.0]], [1], bounds).fun


def most_entropy(payoffs):
    """The most entropy of any of player 1's equilibrium strategies, by Lagrangian duality."""
    advantage = payoffs - value(payoffs)

    def dual(prices):
        return logsumexp(advantage @ prices), softmax(advantage @ prices) @ advantage

    start, options = np.zeros(payoffs.shape[1]), {"ftol": 1e-15, "gtol": 1e-10, "maxiter": 5000}
    return minimize(dual, start, jac=True, bounds=[(0, None)] * start.size, options=options).fun


@st.composite
def win_draw_loss(draw, most=7):
    shape = draw(st.integers(1, most)), draw(st.integers(1, most))
    return np.random.default_rng(draw(st.integers(0, 2**32))).integers(-1, 2, shape).astype(float)


@st.composite
def near_duplicates(draw, most=14):
    """Low rank rounded to single precision, or repeated rows and columns with a little noise."""
    rng, n = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(3, most))
    if draw(st.booleans()):
        rank = rng.integers(1, 4)
        payoffs = rng.uniform(-1, 1, (n, rank)) @ rng.uniform(-1, 1, (rank, n))
        return payoffs.astype(np.float32).astype(float)
    distinct = draw(matrices(n // 2 + 1))
    repeated = distinct[np.ix_(*(rng.integers(size, size=n) for size in distinct.shape))]
    return repeated + rng.normal(size=(n, n)) * 10.0 ** -rng.integers(8, 11)


def with_forbidden_row(payoffs, penalty, column=0):
    """One more row, which is dominated and has a huge penalty."""
    row = np.full(payoffs.shape[1], -2.0)
    row[column] = -penalty
    return np.vstack([payoffs, row])


@st.composite
def penalised(draw, most=6):
    """A game within ±1, and the same with a last row or column, or both, that nobody plays."""
    plain = forbidden = draw(matrices(most).filter(lambda payoffs: np.ptp(payoffs) > 0))
    sides = draw(st.sampled_from(["row", "column", "row and column"]))
    if "row" in sides:
        place = draw(st.integers(0, plain.shape[1] - 1))
        forbidden = with_forbidden_row(forbidden, 10.0 ** draw(st.integers(1, 18)), place)
    if "column" in sides:
        place = draw(st.integers(0, len(plain) - 1))
        forbidden = -with_forbidden_row(-forbidden.T, 10.0 ** draw(st.integers(1, 18)), place).T
        forbidden[len(plain) :, -1] = -1.5  # so that each stays dominated
    return plain, np.ascontiguousarray(forbidden)


def bluffing_game(penalty):
    """A Gambit tree of value 1/3, in which each player also has a move that loses `penalty`."""
    return f"""EFG 2 R "" {{ "holder" "caller" }} ""
    c "" 1 "" {{ "high" 1/2 "low" 1/2 }} 0
      p "" 1 1 "high" {{ "raise" "fold" "cheat" }} 0
        p "" 2 1 "raised" {{ "call" "pass" "cheat" }} 0
          t "" 1 "" {{ 2, -2 }} t "" 2 "" {{ 1, -1 }} t "" 5 "" {{ {penalty}, -{penalty} }}
        t "" 3 "" {{ -1, 1 }}
        t "" 6 "" {{ -{penalty}, {penalty} }}
      p "" 1 2 "low" {{ "raise" "fold" }} 0
        p "" 2 1 0 t "" 4 "" {{ -2, 2 }} t "" 2 t "" 5
        t "" 3""".encode()


def openspiel_policy(game, policies):
    """An engine's tree game and policy vectors, as OpenSpiel's own tabular policy."""
    import pyspiel
    from open_spiel.python.policy import TabularPolicy

    policy = TabularPolicy(pyspiel.load_game(game.name))
    for infosets, vector in zip(game.infosets(), policies, strict=True):
        probabilities = iter(vector)
        for infoset in infosets:
            for action in infoset.actions:
                policy.policy_for_key(infoset.name)[action] = next(probabilities)
    return policy


def openspiel_exploitability(game, policies):
    from open_spiel.python.algorithms.exploitability import exploitability

    policy = openspiel_policy(game, policies)
    return exploitability(policy.game, policy)
