"""The calls of the Training service."""

from collections.abc import Iterable

from counterplay_api import streams
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_services.scheduler import Servicer
from counterplay_services.training.tasks import prepare_train, run_title


class TrainingServicer(Servicer):
    def Train(self, pieces: Iterable[TrainRequest]) -> Outcome:
        request = streams.merge(pieces, streams.MAX_UPLOAD_BYTES)
        title, follower = prepare_train(request, self.scheduler.game_store).title, None
        if (
            self.scheduler.embedded and request.oracle == "ppo"
        ):  # elsewhere, only the worker knows what it has
            from counterplay_engine.training.neural.world import choose_device

            title = run_title(
                self.scheduler.game_store.get(request.game), request, str(choose_device(request.device))
            )
        if request.HasField("portfolio"):
            from counterplay_services.portfolios.tasks import check_compression

            check_compression(request.portfolio, self.scheduler.game_store.get(request.game))
            follower = "compress", request.portfolio
        return Outcome(job=self.scheduler.jobs.submit("train", request, title, follower=follower))
