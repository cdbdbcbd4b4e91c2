"""Giving a training run another budget."""

from counterplay_api.errors import InvalidInput, WrongState
from counterplay_api.states import ACTIVE
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.stored_pb2 import Task
from counterplay_services.jobs.manager import JobManager
from counterplay_services.work import Prepare

# These are fields of a request to resume, of a training request, and of a point of its curve.
BUDGETS = ("members", "steps")


def _set_budgets(task: Task, job: jobs_pb2.Job, budgets: dict[str, int]) -> None:
    for name in BUDGETS:
        if name in budgets:
            reached = getattr(job.curve[-1], name) if job.curve else 0
            if budgets[name] < reached:
                raise InvalidInput(f"{name} = {budgets[name]}, but the run has reached {reached}")
            setattr(task.train, name, budgets[name])
        elif task.train.oracle == "ppo" and job.state == jobs_pb2.JOB_STATE_SUCCEEDED:
            task.train.ClearField(name)  # the finished run may have reached this limit too


def extend(jobs: JobManager, job_id: str, budgets: dict[str, int], prepare: Prepare) -> None:
    """On return the run has these budgets. A caller who loses a race is judged again, on the winner's job."""
    while True:
        record = jobs.get(job_id)
        if record.job.kind != "train":
            raise InvalidInput(f"job {job_id} is not a training run, so it has no budget to raise")
        task = jobs.task(record.task)
        if all(
            task.train.HasField(name) and getattr(task.train, name) == budget
            for name, budget in budgets.items()
        ):
            jobs.resume(job_id)  # the budget is in place, as when a client repeats its own call
            return
        _set_budgets(task, record.job, budgets)
        if record.job.state in ACTIVE:
            raise WrongState(
                f"job {job_id} has not stopped; cancel it, or let it finish, before extending it"
            )
        prepare("train", task.train)
        if jobs.extend(record, task):
            return
