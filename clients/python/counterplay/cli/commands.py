"""What each command does."""

import importlib
import io
import os
import re
import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

from counterplay import reports, sources
from counterplay.cli import display
from counterplay.client import Client, connect
from counterplay.jobs import Job
from counterplay.presentation.output import text_table
from counterplay.results.decoding import load
from counterplay.results.population import Point
from counterplay.transport import local
from counterplay_api.errors import InvalidInput, WrongState

_FILE_FLAGS = ("csv", "save", "plot")
_IMPORT_PATH = re.compile(r"\w+(\.\w+)*:\w+")


def _refuse_flags(arguments: Namespace, names: tuple[str, ...], reason: str) -> None:
    for name in names:
        if getattr(arguments, name) is not None:
            raise InvalidInput(f"--{name.replace('_', '-')} has no use here: {reason}")


def _client(arguments: Namespace) -> Client:
    display.check_files(arguments)
    display.show_waits()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may have letters that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    if getattr(arguments, "detach", False) and not arguments.server:
        raise InvalidInput("--detach needs --server, as an embedded job ends with this process")
    if getattr(arguments, "detach", False):
        _refuse_flags(
            arguments, _FILE_FLAGS, "--detach leaves before there is a result; give it to `jobs watch`"
        )
    return connect(arguments.server)


def _options(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in arguments.option_names}


def _see_through(job: Job[Any], arguments: Namespace) -> None:
    if getattr(arguments, "detach", False):
        display.emit(arguments, job.to_dict(), job.id)
        return
    display.follow(job, arguments.server)
    result, follower = job.result(), job.follower
    display.show(arguments, result, job, follower.result() if follower else None)


def solve(arguments: Namespace) -> None:
    display.show(arguments, _client(arguments).solve(arguments.game, **_options(arguments)))


def _imported(path: str) -> Any:
    """The object that `module:name` names. The module may be in the working folder."""
    module, _, name = path.partition(":")
    sys.path.insert(0, os.getcwd())
    try:
        loaded = importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InvalidInput(f"cannot import {module}: {error}") from None
    if not hasattr(loaded, name):
        raise InvalidInput(f"the module {module} has no {name!r}; name a counterplay.BatchedPolicy in it")
    return getattr(loaded, name)


def exploitability(arguments: Namespace) -> None:
    client, policy = _client(arguments), arguments.policy
    if os.path.isfile(policy):
        policy = Path(policy)
    elif _IMPORT_PATH.fullmatch(policy):
        policy = _imported(policy)
    found: Any = client.exploitability(arguments.game, policy, **_options(arguments))
    display.show(arguments, found.details)


def portfolio(arguments: Namespace) -> None:
    options = _options(arguments) | ({"curve": True} if arguments.plot else {})
    job = _client(arguments).portfolio(arguments.game, wait=False, **options)
    try:
        display.show_progress(job)
        display.show(arguments, job.result())
    finally:
        job.delete()


def evaluate(arguments: Namespace) -> None:
    display.show(
        arguments, _client(arguments).evaluate(arguments.game, arguments.strategies, **_options(arguments))
    )


def train(arguments: Namespace) -> None:
    job = _client(arguments).train(arguments.game, portfolio=arguments.portfolio, **_options(arguments))
    _see_through(job, arguments)


def study(arguments: Namespace) -> None:
    if not arguments.detach:
        arguments.csv = arguments.csv or display.unused_name(arguments.preset or "study", ".csv")
        arguments.plot = arguments.plot or display.unused_name(arguments.csv.removesuffix(".csv"), ".png")
    _see_through(_client(arguments).study(**_options(arguments)), arguments)


def _job_table(records: list[dict[str, Any]]) -> str:
    def row(job: dict[str, Any]) -> list[Any]:
        created = time.strftime("%Y-%m-%d %H:%M", time.localtime(job["created"]))
        latest = display.exploitability_of(Point(**job["latest"])) if job["latest"] else ""
        return [
            job["id"],
            created,
            job["kind"],
            job["state"],
            f"{job['done']:.0%}",
            latest,
            job["error"] or job["title"],
        ]

    return text_table([["id", "created", "kind", "state", "done", "PE", "about"], *map(row, records)])


def jobs(arguments: Namespace) -> None:
    if arguments.action != "resume":
        _refuse_flags(
            arguments, ("members", "steps", "judge", "judge_steps"), "it extends a run in `jobs resume`"
        )
    if arguments.action not in ("watch", "resume"):
        _refuse_flags(arguments, _FILE_FLAGS, "`jobs watch` writes a job's result")
    client = _client(arguments)
    if arguments.action == "list":
        records = [job.to_dict() for job in client.jobs(arguments.limit)]
        display.emit(arguments, records, _job_table(records))
        return
    if not arguments.id:
        raise InvalidInput(f"give the job's id: counterplay jobs {arguments.action} ID")
    job = client.job(arguments.id)
    if arguments.action == "resume":
        job.resume(
            arguments.members, arguments.steps, judge=arguments.judge, judge_steps=arguments.judge_steps
        )
    if arguments.action in ("watch", "resume"):
        _see_through(job, arguments)
    elif arguments.action == "delete":
        job.delete()
        display.emit(arguments, {"id": job.id, "state": "deleted"}, f"deleted {job.id}")
    else:
        record = (job.cancel() if arguments.action == "cancel" else job).to_dict()
        display.emit(arguments, record, _job_table([record]))


def report(arguments: Namespace) -> None:
    client, results = _client(arguments), {}
    for name in arguments.jobs:
        if sources.is_path(name) or os.path.isfile(name):
            results[name] = load(name)
            continue
        job = client.job(name)
        for part in filter(None, (job, job.follower)):
            if part.state in ("waiting", "queued", "running"):
                raise WrongState(
                    f"job {part.id} has not finished; follow it with: counterplay jobs watch {name}"
                )
            results[part.id] = part.result()
    path = arguments.output or display.unused_name("report", ".html")
    reports.report(results, path)
    display.emit(arguments, {"path": path}, f"wrote {path}")


def games(arguments: Namespace) -> None:
    listing = _client(arguments).games()
    display.emit(arguments, listing, text_table(listing.items()))


def _stores(arguments: Namespace) -> local.Settings:
    return {"redis_url": arguments.redis, "artifacts_url": arguments.artifacts}


def serve(arguments: Namespace) -> None:
    if not all(0 <= port <= 65535 for port in (arguments.port, arguments.metrics_port or 0)):
        raise InvalidInput("a port is a number from 0 to 65535")
    local.serve(_stores(arguments), arguments.host, arguments.port, arguments.metrics_port, arguments.workers)


def worker(arguments: Namespace) -> None:
    local.work(_stores(arguments), arguments.queue)
