"""Wrote the samples in this folder. It runs only on version 0.1.0 of Counterplay, against an empty Redis.

Usage: python write_samples.py REDIS_URL FOLDER
"""

import json
import sys
import threading
from pathlib import Path

from counterplay_services.hosting.config import Config

import counterplay
from counterplay_services.embedded import Embedded
from counterplay_services.jobs.attempt import Attempt
from counterplay_services.jobs.broker import Broker

folder = Path(sys.argv[2])
broker = Broker(Config(sys.argv[1], str(folder / "artifacts")))
services = Embedded(folder)
services._desk.board = broker.board  # the servicers of this process, over the records in Redis
client = counterplay.Client(services)


def work(job_id, checkpoints=None):
    """Run a job as a worker does. After so many checkpoints, stop as a killed one does."""
    halt = threading.Event()

    class Mortal(Attempt):
        def checkpoint(self, *arguments):
            if self._writes + 1 == checkpoints:
                halt.set()
            super().checkpoint(*arguments)

    Mortal(broker.board, services._desk.library, broker.board.claim(job_id), halt).run(retry=True)


finished = client.train("kuhn_poker", members=5, portfolio=2, request_id="finished")
work(finished.id)
work(finished.follower.id)

# Its follower was at work on 3 members when the run was extended, and kept that result.
extended = client.train("kuhn_poker", members=3, portfolio={"k": 3, "method": "pure"}, request_id="extended")
work(extended.id)
work(extended.follower.id)
follower = broker.records.get(extended.follower.id)
extended.resume(members=7)
broker.records.update(follower.job.id, lambda record: record.CopyFrom(follower) or True)
work(extended.id)

unfinished = client.train("kuhn_poker", members=9, portfolio=2, request_id="unfinished")
work(unfinished.id, checkpoints=2)

study = client.study(games=["random"], sizes=[4], k=[2], methods=["optimal"], seeds=2, request_id="study")
work(f"{study.id}-0")

population = finished.result()
expected = {
    "ids": {"finished": finished.id, "extended": extended.id, "unfinished": unfinished.id, "study": study.id},
    "population": population.to_dict(),
    "members": [[policy.tolist() for policy in member] for member in population.members],
    "portfolio": finished.follower.result().to_dict(),
    "curve so far": [[point.members, point.steps, point.exploitability] for point in unfinished.curve],
}
(folder / "expected.json").write_text(json.dumps(expected) + "\n")

# Redis's content, as the commands that restore it. Values of the first kind are in hex.
redis, records, commands = broker.redis, {}, []
for key in sorted(key.decode() for key in redis.keys("counterplay*")):
    kind = redis.type(key).decode()
    if key.startswith("counterplay:job:"):
        records[key] = redis.get(key).hex()
    elif kind == "string":
        commands.append(["SET", key, redis.get(key).decode()])
    elif kind == "set":
        commands.append(["SADD", key, *sorted(member.decode() for member in redis.smembers(key))])
    elif kind == "zset":
        commands += [["ZADD", key, score, name.decode()] for name, score in redis.zscan_iter(key)]
    elif kind == "hash":
        commands += [["HSET", key, name.decode(), value.decode()] for name, value in redis.hscan_iter(key)]
    else:
        commands += [["RPUSH", key, message.decode()] for message in redis.lrange(key, 0, -1)]
lines = ",\n".join(map(json.dumps, commands))
(folder / "redis.json").write_text(
    f'{{"records": {json.dumps(records, indent=1)},\n"commands": [\n{lines}\n]}}\n'
)
