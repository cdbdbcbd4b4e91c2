"""Gambit's strategic-form files, in the payoff form and the outcome form."""

from array import array

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files.gambit import Tokens
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.games.tree_builder import check_constant_sum


def _check_count(what: str, needed: int, given: int) -> None:
    if given != needed:
        raise InputError(f"{needed} {what} are needed, but {given} are given")


def _by_outcome(tokens: Tokens, cells: int) -> "array[float]":
    outcomes = [(0.0, 0.0)]  # outcome 0 is the null one
    while not tokens.accept("}"):
        tokens.expect("{")
        tokens.text()
        outcomes.append(tokens.payoffs())
    payoffs = array("d")
    while tokens.next:
        if (index := tokens.index()) >= len(outcomes):
            raise tokens.error(f"there is no outcome {index}; the file defines {len(outcomes) - 1}")
        payoffs.extend(outcomes[index])
    _check_count("outcome numbers", cells, len(payoffs) // 2)
    return payoffs


def read(data: bytes) -> MatrixGame:
    tokens = Tokens(data)
    tokens.preamble("NFG", "1")
    tokens.expect("{")
    labels = (tokens.texts(), tokens.texts()) if tokens.next == "{" else ([], [])
    m, n = map(len, labels) if any(labels) else (tokens.index(), tokens.index())
    tokens.expect("}")
    check_shape(m, n)
    if tokens.at_text():
        tokens.text()
    if tokens.accept("{"):
        payoffs = _by_outcome(tokens, m * n)
    else:
        payoffs = array("d")
        while tokens.next:
            payoffs.append(tokens.number())
        _check_count("payoffs", 2 * m * n, len(payoffs))
    first, second = np.array(payoffs).reshape(n, m, 2).T  # player 1's action varies fastest
    check_constant_sum("the game", first, second)
    return MatrixGame(np.ascontiguousarray(first), labels=labels)
