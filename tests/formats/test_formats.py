"""Data that each format version stored must open whole. The samples are never regenerated."""

import shutil
import sqlite3
from pathlib import Path

import pytest

import counterplay

SAMPLES = Path(__file__).parent / "1"


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(SAMPLES / "home", tmp_path / "home")


def test_saved_results_open():
    assert counterplay.load(SAMPLES / "equilibrium.safetensors").value == pytest.approx(-1 / 18)
    assert counterplay.load(SAMPLES / "portfolio.safetensors").cost == pytest.approx(1 / 3)
    population = counterplay.load(SAMPLES / "population.safetensors")
    assert len(population.networks) == len(population.members) == 3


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
    sqlite3.connect(home / "jobs.sqlite").execute("PRAGMA user_version = 3").connection.close()
    with pytest.raises(counterplay.DamagedData, match="newer"):
        counterplay.connect(home=home).jobs()
