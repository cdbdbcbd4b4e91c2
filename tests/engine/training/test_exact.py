import numpy as np
import pytest

from counterplay_engine.clock import Clock
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.training.defaults import default_population
from counterplay_engine.training.meta_solvers import META_SOLVERS
from counterplay_engine.training.runs import ExactRun
from counterplay_engine.training.settings import Settings
from tests import references
from tests.engine.policy_helpers import as_tree, from_vectors, load, openspiel_exploitability, with_penalty
from tests.seeds import any_seed

ORDINARY = np.random.default_rng(0).uniform(-1, 1, (10, 10))


def finished(game, first="uniform", **settings):
    run = ExactRun(game, Settings(**settings), first)
    list(run.rounds())
    return run


def curve(name, first="uniform", **settings):
    return {point.members: point.exploitability for point in finished(load(name), first, **settings).curve}


@pytest.mark.parametrize("name", ["leduc_poker", "goofspiel(num_cards=3,imp_info=True)"])
def test_openspiel_confirms_the_reported_exploitability(name):
    run = finished(load(name), members=9)
    policy = from_vectors(load(name), run.oracle.plans.mix(run.measurement.mixtures))
    assert run.curve[-1].exploitability == pytest.approx(openspiel_exploitability(name, policy), abs=1e-6)


@any_seed
def test_global_beats_psro_on_leduc(seed):
    runs = [curve("leduc_poker", seed=3 * seed + offset) for offset in range(3)]
    plain = curve("leduc_poker", algorithm="psro")
    assert np.mean([run[51] for run in runs]) <= 0.13
    assert all(np.mean([run[size] for run in runs]) < plain[size] for size in (11, 21, 31, 51))
    assert all((np.diff(list(run.values())) <= 1e-7).all() for run in runs)


def test_anytime_does_not_stall():
    run = curve("leduc_poker", algorithm="anytime")
    assert run[51] < run[41] < run[31] < 0.3


def test_the_ladder():
    assert max(curve("ladder(n=100)", "first", algorithm="psro", members=200, target=0)) == 100
    assert max(curve("ladder(n=100)", "first", members=200, target=0)) <= 7


@pytest.mark.parametrize("meta_solver", META_SOLVERS)
@any_seed
def test_global_solves_kuhn(meta_solver, seed):
    assert min(curve("kuhn_poker", members=31, target=0, meta_solver=meta_solver, seed=seed).values()) < 1e-7


def test_the_default_run_stops_when_time_is_up():
    assert len(default_population(load("kuhn_poker"), 0, Clock()).payoffs) == 51
    assert len(default_population(load("kuhn_poker"), 0, Clock(0)).payoffs) == 1


@pytest.mark.parametrize("meta_solver", META_SOLVERS)
@pytest.mark.parametrize(("make", "first"), [(MatrixGame, "first"), (as_tree, "uniform")])
@pytest.mark.parametrize("algorithm", ["global", "psro"])
def test_a_huge_penalty_in_a_move_that_nobody_plays_changes_no_run(algorithm, make, first, meta_solver):
    settings = {"algorithm": algorithm, "meta_solver": meta_solver, "members": 9}
    mild, *others = (
        finished(make(with_penalty(ORDINARY, p, at=0)), first, **settings) for p in (1e3, 1e9, 1e18)
    )
    for run in others:
        assert [p.exploitability for p in run.curve] == pytest.approx(
            [p.exploitability for p in mild.curve], abs=1e-7
        )
        assert run.meta_exploitability() == pytest.approx(mild.meta_exploitability(), abs=1e-6)
        x, y = run.oracle.plans.mix(run.measurement.mixtures)
        assert x[0] == 0
        assert run.curve[-1].exploitability == pytest.approx(
            references.exploitability(ORDINARY, (x[1:], y)), abs=1e-7
        )


@pytest.mark.parametrize("penalty", [1e4, 1e9, 1e18])
def test_a_target_is_met_on_the_payoffs_that_matter(penalty):
    run = finished(MatrixGame(with_penalty(ORDINARY, penalty)), "first", target=0.01)
    x, y = run.oracle.plans.mix(run.measurement.mixtures)
    assert references.exploitability(ORDINARY, (x[:-1], y)) <= 0.01 < run.curve[-2].exploitability
