"""Real processes are killed, and messages and writes go astray. No job may be lost or change its result."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

import counterplay
from counterplay_services.config import Config
from counterplay_services.jobs.broker import Broker, queue_name
from tests.processes import Redis, eventually, free_port, role

pytestmark = pytest.mark.xdist_group("faults")
RUN = {"members": 101}
RESTART_SECONDS = 30


@pytest.fixture(scope="module")
def wanted(local):
    return [point.exploitability for point in local.train("leduc_poker", **RUN).result().curve]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with Redis(folder) as redis:
        stores = {"redis_url": redis.url, "artifacts": folder / "artifacts"}
        with (
            role("service", "games", "training", "jobs", "--port", free_port(), **stores) as service,
            role("worker", "games", **stores),
            role("worker", "training", **stores) as worker,
            counterplay.connect(service.ready()) as client,
        ):
            broker = Broker(Config(redis.url, str(stores["artifacts"])))
            client.train("leduc_poker", members=3).result()
            yield SimpleNamespace(
                redis=redis,
                service=service,
                worker=worker,
                client=client,
                broker=broker,
                folder=folder / "artifacts/jobs",
            )


def under_way(rig):
    job = rig.client.train("leduc_poker", **RUN)
    next(point for point in job.watch() if point.members > 9)
    return job


def check(rig, job, wanted):
    assert [point.exploitability for point in job.result(timeout=90).curve] == wanted
    assert [point.exploitability for point in job.curve] == wanted
    assert len(list((rig.folder / job.id).glob("result-*"))) == 1


@pytest.mark.parametrize("stop", ["kill", "stop"])
def test_a_worker_dies_in_mid_training(rig, wanted, stop):
    job, runners = under_way(rig), rig.worker.descendants()
    for runner in runners if stop == "stop" else ():
        runner.suspend()  # or the job could finish within the worker's grace
    getattr(rig.worker, stop)()
    eventually(lambda: not any(r.is_running() and r.status() != psutil.STATUS_ZOMBIE for r in runners))
    rig.worker.start()
    eventually(lambda: job.attempts == 2, RESTART_SECONDS)
    check(rig, job, wanted)


def test_a_watch_outlives_a_killed_service(rig, wanted):
    job = under_way(rig)
    with ThreadPoolExecutor() as pool:
        watched = pool.submit(lambda: [point.exploitability for point in job.watch()])
        time.sleep(0.1)
        rig.service.kill()
        rig.service.start()
        assert watched.result() == wanted
    check(rig, job, wanted)


def test_redis_is_killed_with_jobs_running_and_queued(rig, wanted):
    jobs = [under_way(rig), rig.client.train("leduc_poker", **RUN)]
    rig.redis.kill()
    time.sleep(5)  # longer than its clients retry
    rig.redis.start()
    for job in jobs:
        check(rig, job, wanted)


def test_duplicate_and_lost_messages(rig, wanted):
    running, queued = under_way(rig), [rig.client.train("leduc_poker", **RUN) for _ in range(3)]
    assert rig.broker.redis.delete(queue_name("training"))
    for _ in range(3):
        rig.broker.send(rig.broker.records.get(running.id))
    for job in (running, *queued):
        check(rig, job, wanted)
        assert job.attempts == 1


def test_a_job_that_always_crashes_fails_and_the_worker_lives_on(rig):
    job = rig.client.train("leduc_poker", steps=10**9, phase_steps=10**8)
    while job.state != "failed":
        attempts = eventually(lambda: job.state in ("running", "failed") and job.attempts)
        for runner in rig.worker.descendants() if job.state == "running" else ():
            runner.kill()
        eventually(lambda attempts=attempts: job.state != "running" or job.attempts > attempts)
    with pytest.raises(counterplay.ComputationFailed, match="made no progress"):
        job.result()
    assert rig.client.train("kuhn_poker", target=0).result(timeout=60).exploitability.value < 1e-7


def test_a_failed_artifact_write_is_tried_again(rig, wanted):
    job = under_way(rig)
    (obstacle := rig.folder / job.id / "result-1-52").mkdir()  # where the first attempt's result would go
    (obstacle / "occupied").touch()
    check(rig, job, wanted)
    assert job.attempts == 2


def test_cancel_frees_the_worker_and_delete_frees_the_artifacts(rig):
    job = rig.client.train("leduc_poker", steps=10**9, phase_steps=10**8)
    next(job.watch())
    job.cancel()
    assert rig.client.train("kuhn_poker", members=3).result(timeout=RESTART_SECONDS).curve
    job.delete()
    assert not (rig.folder / job.id).exists()
