"""Answers from outside the product: plain SciPy programs and brute force."""

from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import linprog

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
