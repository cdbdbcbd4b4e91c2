"""The deployed job manager: records in Redis, and job ids sent through Celery."""

import json
import logging

from celery import Celery
from kombu.exceptions import OperationalError

from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.config import Config
from counterplay_services.jobs.manager import JobManager
from counterplay_services.jobs.statistics import JobStatistics
from counterplay_services.storage import redis_records
from counterplay_services.storage.artifacts import Artifacts

TASK = "counterplay.run"
log = logging.getLogger(__name__)


def queue_name(queue: str) -> str:
    return f"counterplay.{queue}"


class Broker:
    owner = ""  # any worker may run any job

    def __init__(self, config: Config) -> None:
        url = config.verified_redis_url()
        self.redis = redis_records.connect(url)
        self.statistics = JobStatistics(self.redis)
        self.records = redis_records.RedisRecords(self.redis)
        self.jobs = JobManager(self.records, Artifacts(config.artifacts_url), self)
        self.celery = Celery("counterplay", broker=url, set_as_current=False)
        # Messages are acknowledged on arrival and never redelivered by Celery: leases and the reaper do that.
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
        )

    def send(self, record: JobRecord) -> None:
        try:
            self.celery.send_task(
                TASK, [record.job.id], task_id=record.job.id, queue=queue_name(record.queue)
            )
        except OperationalError as error:
            log.warning("job %s is left for the reaper to send: %s", record.job.id, error)

    @redis_records.reachable()
    def in_flight(self, queue: str) -> set[str]:
        """The jobs that have a message waiting. Celery keeps a queue as a Redis list of JSON messages."""
        return {
            json.loads(message)["headers"]["id"] for message in self.redis.lrange(queue_name(queue), 0, -1)
        }

    def abandoned(self, record: JobRecord) -> bool:
        return False

    def ended(self, record: JobRecord, outcome: str) -> None:
        self.statistics.count(record, outcome)
