"""Seeded families of matrix games. A docstring's first line is what `counterplay games` shows."""

import inspect
import itertools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.games.sources import spec as specs
from counterplay_engine.games.sources.normal_form import normal_form


def random(n: int = 10, m: int = 0, seed: int = 0) -> MatrixGame:
    """Integers within ±1e7, scaled to [-1, 1]; m × n, or square when m is 0."""
    check_shape(m or n, n)
    return MatrixGame(np.random.default_rng(seed).integers(-(10**7), 10**7, (m or n, n), endpoint=True) / 1e7)


def rps(n: int = 3) -> MatrixGame:
    """Generalised rock-paper-scissors: each of an odd number of actions beats half of the others."""
    check_shape(n, n)
    if n % 2 == 0:
        raise InputError(f"rps needs an odd number of actions, but n = {n}")
    first_row = np.append(0.0, np.tile([-1.0, 1.0], n // 2))
    labels = ("rock", "paper", "scissors") if n == 3 else ()
    return MatrixGame(np.array([np.roll(first_row, i) for i in range(n)]), labels=(labels, labels))


def blotto(coins: int = 10, fields: int = 3) -> MatrixGame:
    """Colonel Blotto: split coins over fields; whoever takes more fields wins."""
    if not 1 <= fields <= 100:
        raise InputError(f"blotto needs 1 to 100 fields, but fields = {fields}")
    if coins > 10_000:
        raise LimitError(f"blotto is limited to 10,000 coins, but coins = {coins}")
    n = math.comb(coins + fields - 1, fields - 1)
    check_shape(n, n)
    cuts = itertools.combinations_with_replacement(range(coins + 1), fields - 1)
    splits = np.diff([(0, *cut, coins) for cut in cuts]).astype(np.int16)
    lead = sum((np.sign(field[:, None] - field) for field in splits.T), np.zeros((n, n), np.int16))
    labels = ["-".join(map(str, split)) for split in splits]
    return MatrixGame(np.sign(lead).astype(float), labels=(labels, labels))


def ladder(n: int = 100) -> MatrixGame:
    """Each strategy is best beaten by the next, so PSRO with Nash climbs all n."""
    check_shape(n, n)
    below = np.tril(np.full((n, n), 0.1), -1)
    below[-1, :-1] = 0.9
    below[np.arange(1, n), np.arange(n - 1)] = 1.0
    return MatrixGame(below - below.T)


def symmetric(n: int = 10, transitive: float = 0.5, seed: int = 0) -> MatrixGame:
    """A random symmetric game: a share of skill differences, and the rest cycles."""
    check_shape(n, n)
    if transitive > 1:
        raise InputError(f"transitive is a share from 0 to 1, but it is {transitive}")
    rng = np.random.default_rng(seed)
    skill, cycles = rng.standard_normal(n), rng.standard_normal((n, n))
    cycles -= cycles.T
    advantage = cycles.mean(axis=1)
    cycles -= advantage[:, None] - advantage
    return MatrixGame(transitive * (skill[:, None] - skill) + (1 - transitive) * cycles)


GENERATORS: dict[str, Callable[..., MatrixGame]] = {
    generator.__name__: generator for generator in (random, rps, blotto, ladder, symmetric, normal_form)
}


def defaults(name: str) -> dict[str, int | float | str]:
    return {key: p.default for key, p in inspect.signature(GENERATORS[name]).parameters.items()}


def generate(spec: str) -> MatrixGame:
    name, given = specs.parse(spec)
    arguments = defaults(name)
    for key, text in given.items():
        if key not in arguments:
            raise InputError(f"{name} has no parameter {key!r}; it has: {', '.join(arguments)}")
        kind = type(arguments[key])
        try:
            value = arguments[key] = kind(text)
        except ValueError:
            value = -1
        if not isinstance(value, str) and not value >= 0:
            wanted = "a whole number" if kind is int else "a number"
            raise InputError(f"{name}: {key} must be {wanted} from 0 up, not {text!r}")
    return replace(GENERATORS[name](**arguments), name=specs.tidy(spec))
