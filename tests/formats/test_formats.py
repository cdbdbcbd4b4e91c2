"""Data that each format version stored must open whole. The samples are never regenerated."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pyspiel
import pytest

import counterplay
from counterplay_api import envelope
from tests import references
from tests.formats import first_loader

SAMPLES = Path(__file__).parent
# The jobs in each format's `runs`, whose networks were made narrow to keep them small.
LARGE, LARGE_STOPPED, STOPPED = "d35c416a85b8", "dd31b52f2301", "8322e87d2458"
PENALTY, FROM_NETWORKS = "debfc5430330", "a19db4951fbc"


@pytest.fixture(params=range(1, envelope.FORMAT + 1))
def samples(request):
    return SAMPLES / str(request.param)


@pytest.fixture
def runs(samples, tmp_path):
    with counterplay.connect(home=shutil.copytree(samples / "runs", tmp_path / "runs")) as client:
        yield client


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(SAMPLES / "1" / "home", tmp_path / "home")


def kept(after, before):
    """Whether a curve begins with another's points, whose estimates a later find may have lifted."""
    return all(
        (new.members, new.steps, new.seconds) == (old.members, old.steps, old.seconds)
        and new.exploitability >= old.exploitability
        for new, old in zip(after[: len(before)], before, strict=True)
    )


def first_bid():
    state = pyspiel.load_game("goofspiel(num_cards=7)").new_initial_state()
    state.apply_action(2)
    return state


def test_saved_results_open(samples):
    assert counterplay.load(samples / "equilibrium.safetensors").value == pytest.approx(-1 / 18)
    assert counterplay.load(samples / "portfolio.safetensors").cost == pytest.approx(1 / 3)
    population = counterplay.load(samples / "population.safetensors")
    assert len(population.networks) == len(population.members) == 3


def test_saved_networks_play_as_they_did_and_save_again_for_the_first_loader(samples, tmp_path):
    # Format 1's own code gave this chance of the lowest card.
    as_it_was = pytest.approx(0.22092498, abs=1e-6)
    population = counterplay.load(samples / "large.safetensors")
    assert population.networks[1].action_probabilities(first_bid(), 1)[0] == as_it_was
    population.save(tmp_path / "again")
    mixtures, policy = first_loader.load(tmp_path / "again")
    assert policy(1, 1, first_bid())[0] == as_it_was
    assert np.array_equal(mixtures, population.exploitability.mixtures)
    assert counterplay.load(tmp_path / "again").message == population.message


def test_a_large_run_opens_whole_and_goes_on(samples, runs):
    job = runs.job(LARGE)
    before = job.result()
    assert before.message == counterplay.load(samples / "large.safetensors").message
    after = job.resume(steps=2000).result()
    assert (kept(after.curve, before.curve), len(after.curve)) == (True, 3)
    assert np.array_equal(after.payoffs[:3, :3], before.payoffs)
    for old, new in zip(before.networks, after.networks, strict=False):
        assert all(np.array_equal(old.weights[name], new.weights[name]) for name in old.weights)
    assert after.networks[-1].weights["w2"].shape == (
        2,
        8,
        8,
    )  # so the learners went on, and did not start anew


def test_a_finished_large_run_can_be_judged_further(runs):
    job = runs.job(LARGE)
    before = job.result()
    after = job.resume(judge_steps=before.exploitability.judge_steps + 2000).result()
    assert np.array_equal(after.payoffs, before.payoffs)
    assert after.exploitability.judge_steps == before.exploitability.judge_steps + 2000
    assert sum(after.exploitability.responder.action_probabilities(first_bid(), 0).values()) == 1


def test_a_large_run_that_was_stopped_midway_goes_on(runs):
    job = runs.job(LARGE_STOPPED)
    before = tuple(job.curve)
    after = job.resume(members=5).result()
    assert (kept(after.curve, before), len(after.networks)) == (True, 5)
    assert after.networks[-2].weights["w2"].shape == (2, 8, 8)


def test_an_exact_run_that_was_stopped_midway_ends_as_a_whole_one_does(runs):
    # Format 1's request also has `candidates`, which PSRO ignored, and now refuses.
    resumed = runs.job(STOPPED).resume(members=8).result()
    whole = runs.train("kuhn_poker", algorithm="psro", meta_solver="prd", members=8).result()
    assert resumed.payoffs == pytest.approx(whole.payoffs, abs=1e-9)


def test_a_run_with_a_huge_penalty_is_measured_on_the_payoffs_that_matter(runs):
    payoffs = np.random.default_rng(0).uniform(-1, 1, (10, 10))  # the run's eleventh row has a cell of -1e9
    population = runs.job(PENALTY).resume(members=7).result()
    xs, ys = map(np.array, zip(*population.members, strict=True))
    assert not xs[:, -1].any()
    assert population.payoffs == pytest.approx(xs[:, :-1] @ payoffs @ ys.T, abs=1e-9)
    for point in population.curve:
        x, y = xs[: point.members, :-1], ys[: point.members]
        wanted = (references.value(payoffs @ y.T) - references.value(x @ payoffs)) / 2
        assert point.exploitability == pytest.approx(wanted, abs=1e-7)


def test_a_task_that_holds_networks_goes_on(runs):
    job = runs.job(FROM_NETWORKS)
    before = job.result()
    after = job.resume(members=3).result()
    assert (after.curve[0], len(after.members)) == (before.curve[0], 3)


def test_stored_runs_open_and_go_on_from_their_checkpoints(home):
    with counterplay.connect(home=home) as client:
        neural, exact = client.jobs()
        for job, more in ((exact, {"members": 9}), (neural, {"steps": 8000})):
            before = job.result()
            after = job.resume(**more).result()
            assert after.curve[: len(before.curve)] == before.curve != after.curve
            assert client.exploitability(after.game, after.policy) == pytest.approx(
                after.exploitability.value, abs=1e-7
            )


@pytest.mark.parametrize(("at", "cause"), [(8, "newer"), (-1, "damaged")])
def test_a_newer_or_damaged_artifact_is_refused_and_left_alone(home, at, cause):
    with counterplay.connect(home=home) as client:
        job = client.jobs()[0]
        (path,) = (home / "artifacts/jobs" / job.id).glob("result-*")
        content = bytearray(path.read_bytes())
        content[at] ^= 2
        path.write_bytes(content)
        with pytest.raises(counterplay.DamagedData, match=cause):
            job.result()
    assert path.read_bytes() == content


def test_a_newer_database_is_refused(home):
    with contextlib.closing(sqlite3.connect(home / "jobs.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {envelope.FORMAT + 1}")
    with pytest.raises(counterplay.DamagedData, match="newer"):
        counterplay.connect(home=home).jobs()
