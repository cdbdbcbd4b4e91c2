"""Jobs that version 0.1.0 left in Redis open whole and resume. format1/write_samples.py says how they were made."""

import json
import shutil
from pathlib import Path

import pyspiel
import pytest
import redis
from open_spiel.python.algorithms.exploitability import exploitability

import counterplay
from tests.processes import Redis, Stack

pytestmark = pytest.mark.xdist_group("format1")
SAMPLES = Path(__file__).with_name("format1")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
IDS = EXPECTED["ids"]
WAIT_SECONDS = 200


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format1")
    shutil.copytree(SAMPLES / "artifacts", folder / "artifacts")
    content = json.loads((SAMPLES / "redis.json").read_text())
    with Redis(folder) as server, redis.Redis.from_url(server.url) as store:
        store.mset({key: bytes.fromhex(record) for key, record in content["records"].items()})
        for command in content["commands"]:
            store.execute_command(*command)
        with Stack(folder, "--redis", server.url) as stack, counterplay.connect(stack.address) as client:
            yield client


def assert_holds(data, wanted):
    """Today's data may have more keys."""
    if isinstance(wanted, dict):
        for key in wanted:
            assert_holds(data[key], wanted[key])
    elif isinstance(wanted, list):
        for item, wanted_item in zip(data, wanted, strict=True):
            assert_holds(item, wanted_item)
    else:
        assert data == wanted


def test_a_finished_job_opens_whole(upgraded):
    job = upgraded.job(IDS["finished"])
    population = job.result()
    assert_holds(population.to_dict(), EXPECTED["population"])
    assert [[policy.tolist() for policy in member] for member in population.members] == EXPECTED["members"]
    assert_holds(job.follower.result().to_dict(), EXPECTED["portfolio"])
    assert (job.attempts, job.follower.attempts) == (1, 1)
    assert set(IDS.values()) < {listed.id for listed in upgraded.jobs()}


def test_an_unfinished_run_resumes_from_its_checkpoint_and_is_followed(upgraded):
    job = upgraded.job(IDS["unfinished"])
    population = job.result(WAIT_SECONDS)
    curve = [[point.members, point.steps, point.exploitability] for point in population.curve]
    assert (curve[:2], curve[-1][0], job.attempts) == (EXPECTED["curve so far"], 9, 2)
    assert job.curve == population.curve
    measured = exploitability(pyspiel.load_game("kuhn_poker"), population.to_openspiel())
    assert population.exploitability.value == pytest.approx(measured, abs=1e-9)
    assert job.follower.result(WAIT_SECONDS).strategies.shape == (2, 12)


def test_a_follower_that_was_left_stale_is_run_again(upgraded):
    portfolio = upgraded.job(IDS["extended"]).follower.result(WAIT_SECONDS)
    assert portfolio.strategies.shape == (3, 7)


def test_a_study_gathers_old_and_new_chunks(upgraded):
    study = upgraded.job(IDS["study"]).result(WAIT_SECONDS)
    assert [(row.seed, row.axis, row.x) for row in study.observations] == [(0, "n", 4), (1, "n", 4)]


def test_old_requests_can_be_repeated_but_not_changed(upgraded):
    compress = {"k": 3, "method": "pure"}
    repeats = [
        upgraded.train("kuhn_poker", members=5, portfolio=2, request_id="finished"),
        upgraded.train("kuhn_poker", members=3, portfolio=compress, request_id="extended"),
    ]
    assert [job.id for job in repeats] == [IDS["finished"], IDS["extended"]]
    with pytest.raises(counterplay.InvalidInput, match="differs in members"):
        upgraded.train("kuhn_poker", members=7, portfolio=2, request_id="finished")
    with pytest.raises(counterplay.InvalidInput, match="differs in seed"):
        upgraded.train("kuhn_poker", members=3, portfolio=compress, seed=1, request_id="extended")
