"""The calls of the Solver service."""

from collections.abc import Iterable

from counterplay_api import streams
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.solver_pb2 import (
    FindVectorRequest,
    HeldVector,
    MeasureRequest,
    PutVectorRequest,
    SolveRequest,
)
from counterplay_api.vectors import Vector
from counterplay_services.scheduler import Servicer


class SolverServicer(Servicer):
    def Solve(self, request: SolveRequest) -> Outcome:
        return self.scheduler.accept("solve", request)

    def Measure(self, pieces: Iterable[MeasureRequest]) -> Outcome:
        return self.scheduler.accept("measure", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))

    def FindVector(self, request: FindVectorRequest) -> HeldVector:
        return HeldVector(id=request.id if self.scheduler.game_store.vectors.has(request.id) else "")

    def PutVector(self, pieces: Iterable[PutVectorRequest]) -> HeldVector:
        vector = Vector.of(streams.merge(pieces, streams.MAX_UPLOAD_BYTES).vector)
        return HeldVector(id=self.scheduler.game_store.vectors.put(vector))
