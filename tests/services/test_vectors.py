import os
import time

import numpy as np
import pytest

from counterplay_api.errors import NotFound
from counterplay_api.vectors import Vector
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.vectors import VectorStore

DAY = 24 * 3600


def test_an_old_vector_is_asked_for_again_and_an_older_one_is_deleted(tmp_path):
    store = VectorStore(Artifacts(str(tmp_path)))
    old, older = (store.put(Vector(np.full(3, days))) for days in (2.0, 8.0))
    assert store.has(old)
    for vector_id, days in ((old, 2), (older, 8)):
        os.utime(tmp_path / "vectors" / vector_id, (time.time() - days * DAY,) * 2)
    store.put(Vector(np.ones(2), np.arange(2, dtype=np.uint32)))
    assert not store.has(old)
    assert store.get(old).values.tolist() == [2.0] * 3
    for missing in (older, "not an id"):
        with pytest.raises(NotFound, match="make the call again"):
            store.get(missing)


def test_a_lent_vector_is_not_copied_or_kept(tmp_path):
    store, vector = VectorStore(Artifacts(str(tmp_path))), Vector(np.ones(3))
    vector_id = store.lend(vector)
    assert store.get(vector_id) is vector
    del vector
    with pytest.raises(NotFound):
        store.get(vector_id)
