"""The reaper, which gets a job moving again when its worker died or its message was lost."""

import functools
import logging
import threading
import time

from counterplay_api.errors import Error
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.jobs.broker import Broker

_PERIOD_SECONDS = 1.0
log = logging.getLogger(__name__)


def reap(broker: Broker) -> None:
    """One pass. Any number of reapers may run, as each step checks the record that it changes."""
    jobs, now = broker.jobs, time.time()
    in_flight = functools.cache(broker.in_flight)
    records: list[JobRecord] = jobs.records.active()
    for record in records:
        job = record.job
        if job.state == jobs_pb2.JOB_STATE_WAITING:
            jobs.advance(job.id)
        elif record.due > now:
            continue
        elif job.state == jobs_pb2.JOB_STATE_RUNNING:
            jobs.lose(record, "its worker stopped renewing the lease")
        elif job.id not in in_flight(record.queue):
            broker.send(record)


def keep_reaping(broker: Broker, stopping: threading.Event) -> None:
    while not stopping.wait(_PERIOD_SECONDS):
        try:
            reap(broker)
        except Error as error:
            log.warning("the reaper will try again: %s", error)
        except Exception:
            log.exception("the reaper will try again")
