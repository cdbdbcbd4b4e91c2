"""The front desk that every servicer hands its requests to."""

import importlib
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.library import Library
from counterplay_services.work import Context, prepare

if TYPE_CHECKING:
    from counterplay_services.jobs.board import Board


class Desk:
    """In embedded mode a caller who waits lends its own thread, so only background work becomes a job."""

    def __init__(self, artifacts: Artifacts, open_board: Callable[[], "Board"], embedded: bool) -> None:
        self.library = Library(artifacts)
        self._open_board, self.embedded = open_board, embedded

    @cached_property
    def board(self) -> "Board":
        return self._open_board()

    def accept(self, kind: str, request: Any) -> Outcome:
        work = prepare(kind, request, self.library)
        if (work.small or self.embedded) and not request.submission.background:
            return Outcome(result=work.timed(Context()))
        return Outcome(job=self.board.submit(kind, request, work.title, queue=work.queue))

    def servicer(self, name: str) -> Any:
        module = importlib.import_module(
            f"counterplay_services.{'jobs.servicer' if name == 'jobs' else name}"
        )
        return getattr(module, f"{name.title()}Servicer")(self)


class Servicer:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
