"""The life cycle of a job, one step at a time. The tests play the workers, over both real stores of records."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterplay_api.errors import ComputationFailed, InvalidInput, JobStopped, NotFound, WrongState
from counterplay_api.states import state_name
from counterplay_api.v1.jobs_pb2 import JOB_STATE_CANCELLED, JOB_STATE_SUCCEEDED
from counterplay_api.v1.portfolios_pb2 import PortfolioOptions, RunStudyRequest
from counterplay_api.v1.results_pb2 import Point, Result
from counterplay_api.v1.stored_pb2 import StudyChunk
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_services.jobs import manager
from counterplay_services.jobs.extension import extend
from counterplay_services.jobs.manager import JobManager
from counterplay_services.storage import redis_records
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.sqlite_records import SqliteRecords
from counterplay_services.work import Step
from tests.processes import Redis


class Crash(BaseException):
    """The process ends here."""


class Dispatcher:
    def __init__(self, owner="one"):
        self.owner, self.sent, self.outcomes, self.gone = owner, [], [], set()

    def send(self, record):
        self.sent.append(record.job.id)

    def abandoned(self, record):
        return record.owner in self.gone

    def ended(self, record, outcome):
        self.outcomes.append(outcome)


class Rig:
    """A job manager, with shorthands. A run's result is its number of members, and its follower copies that."""

    def __init__(self, records, folder):
        self.dispatcher = Dispatcher()
        self.jobs = JobManager(records, Artifacts(str(folder)), self.dispatcher)

    def train(self, request_id="", follower=False):
        step = Step("train", TrainRequest(submission={"request_id": request_id}, members=3), "training")
        then = Step("compress", PortfolioOptions(k=2), "portfolios") if follower else None
        return self.jobs.submit(step, "a run", follower=then)[0].job

    def study(self):
        parts = [Step("study_chunk", StudyChunk(), "portfolios")] * 2
        record, _ = self.jobs.submit(Step("study", RunStudyRequest(), "portfolios"), "a study", parts)
        return record.job.id, *record.after

    def extend(self, job_id, prepare=lambda kind, request: None, **budgets):
        extend(self.jobs, job_id, budgets, prepare)

    def state(self, *job_ids):
        return " ".join(state_name(self.jobs.get(job_id).job.state) for job_id in job_ids)

    def members(self, job_id):
        return self.jobs.task(self.jobs.get(job_id).task).train.members

    def compute(self, claimed):
        if claimed.job.kind == "compress":
            return self.jobs.result(claimed.after[0])
        return Result(seconds=self.jobs.task(claimed.task).train.members)

    def commit(self, claimed, result):
        def succeed(record):
            record.result, record.job.state = key, JOB_STATE_SUCCEEDED

        key = f"jobs/{claimed.job.id}/result-{claimed.job.attempts}"
        self.jobs.artifacts.write(key, result.SerializeToString())
        return self.jobs.as_attempt(claimed, succeed)

    def finish(self, job_id):
        claimed = self.jobs.claim(job_id)
        assert self.commit(claimed, self.compute(claimed))

    @contextlib.contextmanager
    def crashing_after(self, writes):
        """Let so many changes to records through, and end the block at the next."""
        update = self.jobs.records.update

        def mortal(job_id, change):
            nonlocal writes
            if (writes := writes - 1) < 0:
                raise Crash
            return update(job_id, change)

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Crash):
            patch.setattr(self.jobs.records, "update", mortal)
            yield


@pytest.fixture(scope="module", params=["sqlite", "redis"])
def records(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    if request.param == "sqlite":
        yield SqliteRecords(folder / "jobs.sqlite")
    else:
        with Redis(folder) as server:
            yield redis_records.RedisRecords(redis_records.connect(server.url))


@pytest.fixture
def rig(records, tmp_path):
    return Rig(records, tmp_path)


def test_a_job_is_sent_and_claimed_once(rig):
    job = rig.train()
    assert (rig.dispatcher.sent, rig.state(job.id)) == ([job.id], "queued")
    assert rig.jobs.claim(job.id).job.attempts == 1
    assert (rig.jobs.claim(job.id), rig.jobs.claim("unknown")) == (None, None)
    with pytest.raises(WrongState, match="running"):
        rig.jobs.result(job.id)


def test_only_the_current_attempt_renews_the_lease_or_commits(rig):
    job = rig.train()
    first = rig.jobs.claim(job.id)
    rig.jobs.release(first)
    second = rig.jobs.claim(job.id)
    assert not rig.jobs.renew(first)
    assert rig.jobs.renew(second)
    assert rig.jobs.get(job.id).due > second.due
    assert not rig.commit(first, Result(seconds=1))
    assert rig.commit(second, Result(seconds=2))
    assert (rig.jobs.result(job.id).seconds, rig.dispatcher.outcomes) == (2, ["succeeded"])


def test_lost_attempts_are_retried_after_growing_pauses_and_then_fail(rig, monkeypatch):
    job, now = rig.train(), 0.0
    monkeypatch.setattr(manager.time, "time", lambda: now)
    rig.jobs.lose(rig.jobs.claim(job.id), "killed")
    for pause in (1, 3):
        rig.jobs.lose(rig.jobs.claim(job.id), "killed")
        for wait, state in ((pause - 0.5, "waiting"), (0.5, "queued")):
            now += wait
            rig.jobs.advance(job.id)
            assert rig.state(job.id) == state
    rig.jobs.lose(rig.jobs.claim(job.id), "killed")
    with pytest.raises(ComputationFailed, match=r"4 attempts.*killed"):
        rig.jobs.result(job.id)
    rig.jobs.resume(job.id)
    assert (rig.state(job.id), rig.jobs.get(job.id).losses) == ("queued", 0)


def test_a_stop_takes_the_lease_and_a_resume_queues_the_job(rig):
    job = rig.train()
    claimed = rig.jobs.claim(job.id)
    rig.jobs.stop(job.id, JOB_STATE_CANCELLED)
    assert not rig.commit(claimed, Result())
    with pytest.raises(JobStopped, match="cancelled"):
        rig.jobs.result(job.id)
    rig.jobs.resume(job.id)
    rig.finish(job.id)
    rig.jobs.stop(job.id, JOB_STATE_CANCELLED)
    rig.jobs.resume(job.id)
    assert rig.state(job.id) == "succeeded"


def test_another_process_takes_over_a_job_only_when_its_owner_has_gone(rig, records, tmp_path):
    job, other = rig.train(follower=True), Rig(records, tmp_path)
    other.dispatcher.owner = "two"
    assert other.jobs.claim(job.id) is None
    other.dispatcher.gone.add("one")
    assert other.state(job.id, job.follower) == "interrupted interrupted"
    other.jobs.resume(job.id)
    other.finish(job.id)
    other.finish(job.follower)
    assert other.jobs.result(job.follower).seconds == 3


def test_a_job_waits_for_its_parts_and_resumes_only_the_unfinished(rig):
    study, first, second = rig.study()
    rig.finish(first)
    assert (rig.state(study), rig.jobs.get(study).job.done) == ("waiting", 0.5)
    rig.jobs.stop(study, JOB_STATE_CANCELLED)
    assert rig.state(study, first, second) == "cancelled succeeded cancelled"
    rig.jobs.resume(study)
    assert rig.state(study, first, second) == "waiting succeeded queued"
    rig.finish(second)
    assert rig.state(study) == "queued"


def test_a_failed_part_fails_its_job_and_cancels_the_rest(rig):
    study, first, second = rig.study()
    rig.jobs.fail(rig.jobs.claim(first), InvalidInput("a bad game"))
    assert rig.state(study, second) == "failed cancelled"
    with pytest.raises(InvalidInput, match="a bad game"):
        rig.jobs.result(study)


def test_deleting_removes_the_parts_and_the_artifacts(rig, tmp_path):
    study, first, _ = rig.study()
    rig.jobs.delete(study)
    assert not list((tmp_path / "jobs").iterdir())
    with pytest.raises(NotFound):
        rig.jobs.get(first)


def test_a_follower_stops_and_resumes_with_its_leader(rig):
    job = rig.train(follower=True)
    rig.jobs.stop(job.id, JOB_STATE_CANCELLED)
    assert rig.state(job.follower) == "cancelled"
    rig.jobs.resume(job.id)
    assert rig.state(job.follower) == "waiting"
    rig.finish(job.id)
    assert rig.dispatcher.sent[-1] == job.follower


@pytest.mark.parametrize("writes", [1, 2, 3, 100])
@pytest.mark.parametrize("stage", ["queued", "running", "succeeded"])
def test_a_follower_starts_again_when_its_leader_is_extended(rig, stage, writes):
    job = rig.train(follower=True)
    rig.finish(job.id)
    if stage != "queued":
        claimed = rig.jobs.claim(job.follower)
        early = rig.compute(claimed)
    if stage == "succeeded":
        rig.commit(claimed, early)
    with rig.crashing_after(writes):
        rig.extend(job.id, members=31)
    if stage == "running":
        rig.commit(claimed, early)
    assert rig.state(job.follower) == "waiting"
    rig.jobs.advance(job.id)  # as the reaper would
    rig.finish(job.id)
    rig.finish(job.follower)
    assert rig.jobs.result(job.follower).seconds == 31


EVENTS = ("extend", "cancel", "resume", "lead", "claim", "compute", "commit", "reap", "read")


@given(
    st.lists(st.tuples(st.sampled_from(EVENTS), st.sampled_from([100, 100, 1, 2])), min_size=12, max_size=30)
)
def test_no_order_of_events_or_crashes_leaves_a_stale_follower(rig, events):
    job, claimed, result = rig.train(follower=True), None, None
    rig.finish(job.id)
    for event, writes in events:
        with rig.crashing_after(writes), contextlib.suppress(WrongState, JobStopped):
            if event == "extend":
                rig.extend(job.id, members=rig.members(job.id) + 1)
            elif event == "cancel":
                rig.jobs.stop(job.id, JOB_STATE_CANCELLED)
            elif event == "resume":
                rig.jobs.resume(job.id)
            elif event == "lead" and rig.state(job.id) == "queued":
                rig.finish(job.id)
            elif event == "claim" and (taken := rig.jobs.claim(job.follower)):
                claimed, result = taken, None
            elif event == "compute" and claimed:
                result = rig.compute(claimed)
            elif event == "commit" and result:
                rig.commit(claimed, result)
            elif event == "reap":
                rig.jobs.advance(job.id)
                rig.jobs.advance(job.follower)
            elif event == "read":
                assert rig.jobs.result(job.follower).seconds == rig.members(job.id)
    if result:
        rig.commit(claimed, result)
    for job_id in (job.id, job.follower):
        rig.jobs.release(rig.jobs.get(job_id))
        rig.jobs.resume(job_id)
        rig.jobs.advance(job_id)
        if rig.state(job_id) == "queued":
            rig.finish(job_id)
    assert rig.jobs.result(job.follower).seconds == rig.members(job.id)


def test_a_follower_outlives_its_leader_and_ignores_a_new_job_of_that_id(rig):
    old = rig.train("again", follower=True)
    rig.jobs.delete(old.id)
    new = rig.train("again", follower=True)
    assert (new.id == old.id, new.follower == old.follower) == (True, False)
    rig.finish(new.id)
    rig.jobs.resume(old.follower)
    assert rig.state(old.follower, new.follower) == "failed queued"


def test_the_loser_of_two_extensions_gets_an_error(rig, tmp_path):
    job = rig.train()
    rig.finish(job.id)
    with pytest.raises(WrongState, match="has not stopped"):
        # The rival gets in after this call has read the job, and before it changes it.
        rig.extend(job.id, lambda kind, request: rig.extend(job.id, members=21), members=41)
    assert rig.members(job.id) == 21
    assert len(list((tmp_path / "jobs" / job.id).glob("task-*"))) == 2


def test_an_extension_can_be_repeated_at_any_time(rig):
    job = rig.train()
    rig.finish(job.id)
    rig.extend(job.id, lambda kind, request: rig.extend(job.id, steps=5000), steps=5000)
    claimed = rig.jobs.claim(job.id)
    rig.jobs.as_attempt(claimed, lambda record: record.job.curve.append(Point(steps=5040)))
    rig.extend(job.id, steps=5000)
    assert rig.commit(claimed, Result())
    rig.extend(job.id, steps=5000)
    assert (rig.state(job.id), rig.jobs.get(job.id).job.attempts) == ("succeeded", 2)
    with pytest.raises(InvalidInput, match="has reached 5040"):
        rig.extend(job.id, steps=4000)
