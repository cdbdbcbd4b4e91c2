"""The calls of the Portfolios service."""

from collections.abc import Iterable

from counterplay_api import streams
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.portfolios_pb2 import (
    ConstructRequest,
    EvaluateRequest,
    RunStudyRequest,
)
from counterplay_services.scheduler import Servicer
from counterplay_services.work import Step


class PortfoliosServicer(Servicer):
    def Construct(self, pieces: Iterable[ConstructRequest]) -> Outcome:
        return self.scheduler.accept("portfolio", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))

    def Evaluate(self, pieces: Iterable[EvaluateRequest]) -> Outcome:
        return self.scheduler.accept("evaluate", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))

    def RunStudy(self, request: RunStudyRequest) -> Outcome:
        return self.scheduler.submit(Step("study", request), self.scheduler.prepare("study", request))
