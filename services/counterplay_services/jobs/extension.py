"""Giving a training run another budget, or more judging."""

from typing import Any

from counterplay_api import options
from counterplay_api.errors import InvalidInput, WrongState
from counterplay_api.states import ACTIVE
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.stored_pb2 import Task
from counterplay_services.jobs.manager import JobManager
from counterplay_services.work import Prepare

# These are fields of a request to resume, of a training request, and of a point of its curve.
BUDGETS = ("members", "steps")
OPTIONS = (*BUDGETS, "judge", "judge_steps")


def _set_budgets(task: Task, job: jobs_pb2.Job, budgets: dict[str, Any]) -> None:
    for name in BUDGETS:
        if name in budgets:
            reached = getattr(job.curve[-1], name) if job.curve else 0
            if budgets[name] < reached:
                raise InvalidInput(f"{name} = {budgets[name]}, but the run has reached {reached}")
            setattr(task.train, name, budgets[name])
        elif task.train.oracle == "ppo" and job.state == jobs_pb2.JOB_STATE_SUCCEEDED:
            task.train.ClearField(name)  # the finished run may have reached this limit too


def _set_judge(task: Task, job: jobs_pb2.Job, changes: dict[str, Any]) -> None:
    if task.train.oracle != "ppo" or (job.curve and not (job.curve[-1].judge_steps or job.curve[-1].bound)):
        raise InvalidInput(
            f"job {job.id} is measured exactly, so it has no judge; drop judge and judge_steps"
        )
    spent = job.curve[-1].judge_steps if job.state == jobs_pb2.JOB_STATE_SUCCEEDED else 0
    if changes.get("judge_steps", spent) < spent and changes.keys().isdisjoint(BUDGETS):
        raise InvalidInput(f"judge_steps = {changes['judge_steps']}, but the judge has reached {spent}")
    task.train.judge = changes.get("judge", task.train.judge)
    task.train.ClearField("judge_steps")  # a judge that is named alone has its own budget
    if "judge_steps" in changes:
        task.train.judge_steps = changes["judge_steps"]


def _is_in_place(task: Task, changes: dict[str, Any]) -> bool:
    wanted = {"judge_steps": None} if "judge" in changes else {}
    return all(options.given(task.train, name) == value for name, value in (wanted | changes).items())


def extend(jobs: JobManager, job_id: str, changes: dict[str, Any], prepare: Prepare) -> None:
    """On return the run has these options. A caller who loses a race is checked again, on the winner's job."""
    while True:
        record = jobs.get(job_id)
        if record.job.kind != "train":
            raise InvalidInput(f"job {job_id} is not a training run, so it has no budget to raise")
        task = jobs.task(record.task)
        if _is_in_place(task, changes):
            jobs.resume(job_id)  # as when a client repeats its own call
            return
        if not changes.keys().isdisjoint(BUDGETS):
            _set_budgets(task, record.job, changes)
        if changes.keys() - BUDGETS:
            _set_judge(task, record.job, changes)
        if record.job.state in ACTIVE:
            raise WrongState(
                f"job {job_id} has not stopped; cancel it, or let it finish, before extending it"
            )
        prepare("train", task.train)
        if jobs.extend(record, task):
            return
