"""Telling a repeat of a request from a different request that reuses its id."""

from typing import Any

import numpy as np
from google.protobuf.message import Message

from counterplay_api import options
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.common_pb2 import GameRef
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.jobs.extension import BUDGETS
from counterplay_services.jobs.manager import JobManager
from counterplay_services.storage.games import GameStore
from counterplay_services.work import Step


def _set_fields(request: Message) -> dict[str, Any]:
    """With today's defaults, so that an option that was added since a job was stored makes no difference."""
    settled = type(request)()
    settled.CopyFrom(request)
    fields = {field.name: value for field, value in options.settle(settled).ListFields()}
    for value in fields.values():
        if isinstance(value, Message):
            options.settle(value)
    return fields


def _same_game(first: GameRef, second: GameRef, game_store: GameStore) -> bool:
    """One game can have two ids, as when two versions of Counterplay have stored it."""
    ours, theirs = game_store.get(first).to_arrays(), game_store.get(second).to_arrays()
    return ours.keys() == theirs.keys() and all(np.array_equal(ours[name], theirs[name]) for name in ours)


def _first_budget_is_lost(record: JobRecord, jobs: JobManager) -> bool:
    """Format 1 did not keep the first task of a run that was extended.

    An extension stores a second task, and only a second attempt removes the first.
    """
    if record.first_task or record.job.kind != "train":
        return False
    tasks = [key for key in jobs.artifacts.keys(f"jobs/{record.job.id}") if "/task-" in key]
    return record.job.attempts > 1 or len(tasks) > 1


def _differences(request: Any, record: JobRecord, jobs: JobManager, game_store: GameStore) -> list[str]:
    first = getattr(jobs.task(record.first_task or record.task), record.job.kind)
    if record.job.follower and not first.portfolio.method:
        first.portfolio.method = "optimal"  # format 1 left the default for a payoff table unnamed
    ours, theirs = _set_fields(request), _set_fields(first)
    ignored = {"submission", *(BUDGETS if _first_budget_is_lost(record, jobs) else ())}
    names = sorted((ours.keys() | theirs.keys()) - ignored)
    differing = [name for name in names if ours.get(name) != theirs.get(name)]
    if "game" in differing and _same_game(request.game, first.game, game_store):
        differing.remove("game")
    return differing


def check_repeat(step: Step, record: JobRecord, jobs: JobManager, game_store: GameStore) -> None:
    """Refuse a prepared request unless it is the one that made this job."""
    if step.kind != record.job.kind:
        difference = f"which is a {record.job.kind} job"
    elif names := _differences(step.request, record, jobs, game_store):
        difference = f"whose request differs in {', '.join(names)}"
    else:
        return
    raise InvalidInput(
        f"request_id {step.request.submission.request_id!r} belongs to job {record.job.id}, {difference}; "
        "use another request_id, or delete that job"
    )
