"""Reading format 1. Each function brings what it is given up to date, and does nothing to what already is.

Format 2 stores a network as an architecture and named parameters, where format 1 had six fixed arrays. It also
renames parts of a checkpoint, and records the checkpoint's units. Job records and games are the same in both.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_api import arrays, networks
from counterplay_api.v1.common_pb2 import Networks
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.stored_pb2 import Task

_SIX_ARRAYS = ("w1", "b1", "w2", "b2", "w3", "b3")
_RENAMED = {
    "oracle.running": "oracle.incumbent",
    "oracle.explorer.": "oracle.response_learner.",
    "oracle.evaluator.": "oracle.rm_br_learner.",
    "oracle.referee.": "oracle.evaluation.",
}


def upgrade_networks(message: Networks) -> None:
    if not message.HasField("w1"):
        return
    networks.put(message, networks.MLP, {name: arrays.get(getattr(message, name)) for name in _SIX_ARRAYS})
    for name in _SIX_ARRAYS:
        message.ClearField(name)


def upgrade_result(result: Result) -> Result:
    upgrade_networks(result.population.networks)
    return result


def upgrade_task(task: Task) -> Task:
    upgrade_networks(task.train.initial_members.networks)
    upgrade_networks(task.measure.members.networks)
    return task


def _renamed(key: str) -> str:
    for old, new in _RENAMED.items():
        if key.startswith(old):
            return new + key.removeprefix(old)
    return key


def upgrade_checkpoint(saved: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """That of a training run."""
    if "units" in saved:
        return saved
    upgraded = {_renamed(key): array for key, array in saved.items()}
    upgraded["units"] = np.full(2, np.nan)  # unknown
    if "oracle.members.w1" in saved:
        upgraded["oracle.architecture"] = np.frombuffer(json.dumps(networks.MLP).encode(), np.uint8)
    return upgraded
