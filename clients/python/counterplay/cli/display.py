"""What the commands print and write. Results go to standard output, and progress to standard error."""

import itertools
import json
import logging
import os
import shlex
import sys
import time
from argparse import Namespace
from typing import Any

from counterplay.jobs import Job, Progress
from counterplay.presentation import bounds, plots
from counterplay.presentation.output import Presentable, plain, printable, text_table
from counterplay.results.population import Point
from counterplay.results.portfolio import Portfolio
from counterplay_api import progress
from counterplay_api.errors import InvalidInput

_PROGRESS_SECONDS = 1.0


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class _ProgressHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(record.getMessage())


def show_waits() -> None:
    """On a terminal, show the progress of calls that wait, such as building or solving a large game."""
    if sys.stderr.isatty():
        progress.log.addHandler(_ProgressHandler())
        progress.log.setLevel(logging.INFO)


def unused_name(stem: str, suffix: str) -> str:
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in itertools.count(1))
    return next(name for name in names if not os.path.exists(name))


def check_files(arguments: Namespace) -> None:
    """Refuse a file that could not be written before the work, not after it."""
    if getattr(arguments, "plot", None):
        plots.image_format(arguments.plot)
    for path in filter(None, (getattr(arguments, name, None) for name in ("csv", "plot", "save", "output"))):
        if os.path.isdir(path) or not os.access(os.path.dirname(path) or ".", os.W_OK):
            raise InvalidInput(f"cannot write {path}: it is a folder, or its folder is missing or read-only")


def exploitability_of(point: Point) -> str:
    if point.kind == "exact":
        return f"{point.exploitability:.6f}"
    if point.kind != "estimate":
        return bounds.phrase(point.exploitability, point.kind)
    judge = f"estimate, {point.judge_steps:,} judge steps, standard error {point.stderr:.2g}"
    return f"{bounds.phrase(point.exploitability, point.kind)} ({judge})"


def show_progress(job: Job[Any]) -> None:
    shown = time.monotonic()
    update: Point | Progress
    for update in job.watch():
        if isinstance(update, Point):
            value = exploitability_of(update)
            _say(f"{update.members:5} members {update.steps:13,} steps {update.seconds:9.2f} s   PE {value}")
        elif time.monotonic() - shown > _PROGRESS_SECONDS:
            shown = time.monotonic()
            _say(f"{update.state} {f'{update.done:.0%}' if update.done else ''} {update.note}")


def follow(job: Job[Any], server: str | None) -> None:
    _say(f"job {job.id}: {job.title}")
    try:
        show_progress(job)
    except KeyboardInterrupt:
        if server:
            _say(
                f"the job runs on; follow it with: counterplay --server {shlex.quote(server)} jobs watch {job.id}"
            )
        else:
            _say(f"interrupted; go on with: counterplay jobs resume {job.id}")
        raise


def emit(arguments: Namespace, data: Any, text: str) -> None:
    print(json.dumps(data) if arguments.json else text, flush=True)


def _text(result: Any) -> str:
    if isinstance(result, Portfolio) and len(result.curve) > 1:
        return f"{result}\n\n{text_table(result.curve_table())}"
    return str(result)


def _as_data(result: Any, job: Job[Any] | None, then: Portfolio | None) -> dict[str, Any]:
    data: dict[str, Any] = result.to_dict() if isinstance(result, Presentable) else plain(result)
    if job:
        data["id"] = job.id
    if then:
        data["portfolio"] = then.to_dict()
    return data


def show(
    arguments: Namespace, result: Any, job: Job[Any] | None = None, then: Portfolio | None = None
) -> None:
    """Print a result, with that of its follower, and write the files that were asked for."""
    if arguments.json:
        print(json.dumps(_as_data(result, job, then)), flush=True)
    else:
        print("\n\n".join(map(_text, [result, then] if then else [result])), flush=True)
    for flag, method in (("save", "save"), ("csv", "to_csv"), ("plot", "plot")):
        if path := getattr(arguments, flag, None):
            if not hasattr(result, method):
                raise InvalidInput(f"this result has nothing for --{flag} to write")
            getattr(result, method)(path)
            _say(f"wrote {path}")
