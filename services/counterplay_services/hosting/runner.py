"""The process in which a worker's jobs compute. It stays warm between jobs, and dies with its supervisor.

It reads one claimed record a line, in hex, and writes a line when it is ready for the next.
"""

import functools
import logging
import os
import queue
import signal
import sys
import threading

from counterplay_api.errors import Unavailable
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_engine.learning import devices
from counterplay_services import tasks, warm
from counterplay_services.config import Config
from counterplay_services.hosting.numbering import worker_number
from counterplay_services.jobs.attempt import Attempt
from counterplay_services.jobs.broker import Broker
from counterplay_services.storage.games import GameStore


def _listen(claims: "queue.SimpleQueue[JobRecord]") -> None:
    for line in sys.stdin:
        claims.put(JobRecord.FromString(bytes.fromhex(line)))
    os._exit(0)  # the pipe closes only when the supervisor is gone


def main(queue_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the supervisor, which hands the job back
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # libraries that print must not write into the replies
    claims: queue.SimpleQueue[JobRecord] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(claims,), daemon=True).start()
    config = Config.from_environment()
    devices.spread_by(functools.partial(worker_number, config.artifacts_url))
    jobs = Broker(config).jobs
    prepare = tasks.preparer(GameStore(jobs.artifacts))
    warm.warm(queue_name)
    while True:
        replies.write("ready\n")
        try:
            Attempt(jobs, prepare, claims.get(), threading.Event()).run(retry=True)
        except Unavailable as error:
            logging.warning("the job is left for the reaper: %s", error)
        if not devices.release_gpus():
            logging.warning("the GPU no longer works in this process, so a new one takes its place")
            os._exit(1)  # an orderly exit would call CUDA again


if __name__ == "__main__":
    main(sys.argv[1])
