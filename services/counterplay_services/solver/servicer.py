"""The calls of the Solver service."""

from collections.abc import Iterable

from counterplay_api import streams
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.solver_pb2 import MeasureRequest, SolveRequest
from counterplay_services.scheduler import Servicer


class SolverServicer(Servicer):
    def Solve(self, request: SolveRequest) -> Outcome:
        return self.scheduler.accept("solve", request)

    def Measure(self, pieces: Iterable[MeasureRequest]) -> Outcome:
        return self.scheduler.accept("measure", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))
