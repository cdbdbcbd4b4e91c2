"""The embedded SDK beside its peers. Random inputs are drawn afresh in each run."""

import math
import random
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyspiel
from open_spiel.python.algorithms import exploitability as openspiel_exploitability
from open_spiel.python.algorithms import sequence_form_lp
from open_spiel.python.policy import TabularPolicy

from benchmarks import peers
from benchmarks.timing import Row, duration, once, typical
from counterplay import Client
from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import exploitability
from counterplay_engine.games.sources import named
from tests import references

TREES = {"leduc_poker": (1e-4, 30), "liars_dice": (1e-3, 20)}  # a tolerance, and a budget of OpenSpiel calls


def _seed() -> int:
    return random.randrange(10**6)


def trees(client: Client) -> Iterator[Row]:
    for name, (tolerance, calls) in TREES.items():
        compiling, loading = once(partial(client.game, name)), once(partial(client.game, name))
        game, form, rules = client.game(name), named.load(name, Clock()).form, pyspiel.load_game(name)
        setup, lite = once(partial(peers.LiteEfg, name)), peers.LiteEfg(name)
        print(
            f"{name}: compiled in {duration(compiling)}, found again in {duration(loading)}; LiteEFG {duration(setup)}"
        )
        policy, theirs = client.solve(game, tolerance=0.05).strategies, typical(lite.exploitability)
        yield Row(
            f"Exploitability, {name}, engine",
            typical(partial(exploitability, form, policy)),
            "LiteEFG",
            theirs,
            10,
        )
        ours = typical(partial(client.exploitability, game, policy))
        yield Row(f"Exploitability, {name}", ours, "LiteEFG", theirs, 10 if name == "liars_dice" else 2)
        ours = typical(partial(client.solve, game, tolerance=tolerance))
        yield Row(
            f"Equilibrium to {tolerance:g}, {name}", ours, "LiteEFG", once(partial(lite.solve, tolerance)), 20
        )
        call = typical(partial(openspiel_exploitability.exploitability, rules, TabularPolicy(rules)))
        ours = typical(lambda game=game: client.train(game, seed=_seed()).result(), 2)
        yield Row(
            f"Global PSRO, 51 members, {name}", ours, f"{calls} OpenSpiel exploitabilities", calls * call, 1
        )


def leduc(client: Client) -> Iterator[Row]:
    game, compiled = client.game("leduc_poker"), named.load("leduc_poker", Clock())
    theirs = typical(lambda: sequence_form_lp.solve_zero_sum_game(pyspiel.load_game("leduc_poker")), 2)
    yield Row("Exact equilibrium, leduc_poker", typical(lambda: client.solve(game)), "OpenSpiel", theirs, 2)
    members = list(client.train(game, members=10, seed=_seed()).result().members)
    ours, theirs = (
        partial(client.population_exploitability, game, members),
        partial(peers.population_exploitability, compiled.form, members),
    )
    assert math.isclose(ours().value, compiled.units.scale * theirs(), abs_tol=1e-6)
    yield Row("Exact PE, 10 members, leduc_poker", typical(ours), "SciPy", typical(theirs), 3)
    seconds = typical(lambda: client.train(game, algorithm="psro", members=21).result())
    yield Row(
        "PSRO, 20 iterations, leduc_poker",
        seconds,
        "OpenSpiel",
        once(lambda: peers.openspiel_psro("leduc_poker", 20)),
        100,
    )


def matrices(client: Client) -> Iterator[Row]:
    for n in (10, 100, 500, 2000):
        payoffs = np.random.default_rng().uniform(-1, 1, (n, n))
        methods = ("highs-ds", "highs-ipm")[n > 500 :]  # at 2000, the simplex method is far behind
        theirs = min(typical(partial(references.value, payoffs, method)) for method in methods)
        assert client.solve(payoffs).exploitability < 1e-8
        yield Row(f"Random matrix, n = {n}", typical(partial(client.solve, payoffs)), "SciPy", theirs, 2)


def portfolios(client: Client) -> Iterator[Row]:
    payoffs = client.game(f"random(n=15,seed={_seed()})").payoffs
    sample = once(lambda: [peers.pessimistic_milp(payoffs, random.sample(range(15), 7)) for _ in range(100)])
    ours = typical(lambda: client.portfolio(payoffs, 7, method="pure"))
    yield Row(
        "Best pure portfolio, n = 15, k = 7",
        ours,
        "MILP a subset, estimated from 100 of 6,435:",
        sample * 64.35,
        1000,
    )
    game, found = client.game(f"random(n=50,seed={_seed()})"), []
    ours = once(lambda: found.append(client.portfolio(game, 5)))
    theirs = once(lambda: found.append(peers.mixed_bound_milp(game.payoffs, 5)))
    best, guarantee = found
    assert best.optimal
    assert guarantee is None or math.isclose(best.cost, client.solve(game).value - guarantee, abs_tol=1e-4)
    peer = "SciPy MILP, stopped unfinished at" if guarantee is None else "SciPy MILP"
    yield Row("Best mixed portfolio, n = 50, k = 5", ours, peer, theirs, 5)


def neural(client: Client) -> Iterator[Row]:
    """The authors' code is not run. Its published speed is scaled by a yardstick from this run."""
    runs = ("leduc_poker", 4e7, 1497 / 271e3, 100), ("goofspiel(num_cards=13)", 19.2e6, 1923 / 137e3, 30)
    for name, steps, share, target in runs:
        theirs = 1e6 / (share * peers.yardstick(name))
        for algorithm in ("global", "global_plus"):
            began = time.process_time()
            made = client.train(name, algorithm=algorithm, steps=steps, seed=_seed()).result().curve[-1].steps
            ours = 1e6 * (time.process_time() - began) / made
            yield Row(
                f"A million steps of {algorithm}, {name}", ours, "authors' code, estimated:", theirs, target
            )
