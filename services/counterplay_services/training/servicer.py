"""The calls of the Training service."""

from collections.abc import Iterable

from counterplay_api import streams
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_services.scheduler import Servicer
from counterplay_services.training.tasks import place, run_title
from counterplay_services.work import Step


class TrainingServicer(Servicer):
    def Train(self, pieces: Iterable[TrainRequest]) -> Outcome:
        request = streams.merge(pieces, streams.MAX_UPLOAD_BYTES)
        work, follower = self.scheduler.prepare("train", request), None
        # Only in embedded mode is this the machine that will train. Elsewhere the worker names its device.
        if self.scheduler.embedded and request.oracle == "ppo":
            game = self.scheduler.game_store.get(request.game)
            device, reason = place(game, request)
            work = work._replace(title=run_title(game, request, str(device), reason))
        if request.HasField("portfolio"):
            from counterplay_services.portfolios.tasks import check_compression

            game = self.scheduler.game_store.get(request.game)
            request.portfolio.method = check_compression(request.portfolio, game)
            follower = Step("compress", request.portfolio)
        return self.scheduler.submit(Step("train", request), work, follower)
