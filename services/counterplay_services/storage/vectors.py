"""Large policy vectors, which requests name by id. This is a cache: a caller uploads what it lacks."""

import contextlib
import re
import time
import uuid
import weakref

from counterplay_api import arrays, tensors
from counterplay_api.errors import NotFound
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.vectors import Vector
from counterplay_services.storage.artifacts import Artifacts

_FOLDER = "vectors"
_OFFERED_SECONDS = 24 * 3600  # an older vector is uploaded again, which renews it
_KEPT_SECONDS = 7 * _OFFERED_SECONDS  # so a job has at least six days to read one


class VectorStore:
    def __init__(self, artifacts: Artifacts) -> None:
        self._artifacts = artifacts
        self._lent: weakref.WeakValueDictionary[str, Vector] = weakref.WeakValueDictionary()

    def _age(self, vector_id: str) -> float:
        """Infinite for one that is not stored."""
        if re.fullmatch("[0-9a-f]{32}", vector_id):
            with contextlib.suppress(FileNotFoundError):
                return time.time() - self._artifacts.modified(f"{_FOLDER}/{vector_id}")
        return float("inf")

    def has(self, vector_id: str) -> bool:
        return self._age(vector_id) < _OFFERED_SECONDS

    def lend(self, vector: Vector) -> str:
        """An id that holds in this process, for as long as the caller keeps the vector. Nothing is copied."""
        vector_id = f"lent-{uuid.uuid4().hex}"
        self._lent[vector_id] = vector
        return vector_id

    def put(self, vector: Vector) -> str:
        vector_id = vector.identify()
        if not self.has(vector_id):
            self._artifacts.write(f"{_FOLDER}/{vector_id}", tensors.save(vector.parts()))
            for key in self._artifacts.keys(_FOLDER):
                if _KEPT_SECONDS < self._age(key.removeprefix(f"{_FOLDER}/")) < float("inf"):
                    self._artifacts.remove(key)
        return vector_id

    def get(self, vector_id: str) -> Vector:
        if lent := self._lent.get(vector_id):
            return lent
        if self._age(vector_id) == float("inf"):
            raise NotFound(f"there is no stored policy vector {vector_id!r}; make the call again, to send it")
        return Vector(**tensors.load(self._artifacts.read(f"{_FOLDER}/{vector_id}")))

    def keep_policy_of(self, result: Result) -> Result:
        """Store the result's policy if it is large, so that a later call need not upload it."""
        if result.game.kind == "native":
            pair = (
                result.population.policy if result.HasField("population") else result.equilibrium.strategies
            )
            for vector in map(Vector, arrays.get_pair(pair) if pair.HasField("first") else ()):
                if vector.is_large:
                    self.put(vector)
        return result
