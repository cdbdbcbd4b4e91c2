"""Compiling kernels with numba, and the array types that they take."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
# Unsigned, so that compiled code needs no test for negative subscripts.
Indices = NDArray[np.uint32]

F = TypeVar("F", bound=Callable[..., Any])

_CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("counterplay")) / "kernels"
_digests: dict[str, str] = {}


def _digest(function: Callable[..., Any]) -> str:
    """A fingerprint of the function's module and of each kernel module that it imports from."""
    module = function.__module__
    if module not in _digests:
        origins = {str(getattr(value, "__module__", "")) for value in function.__globals__.values()}
        callees = "".join(_digests.get(origin, "") for origin in sorted(origins))
        source = Path(__file__).read_bytes() + Path(function.__code__.co_filename).read_bytes()
        _digests[module] = hashlib.sha256(source + callees.encode()).hexdigest()[:16]
    return _digests[module]


def kernel(function: F) -> F:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    numba's own cache misses a change to a callee in another file, so the folder is named after those too.
    """
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE / _digest(function))
    try:
        jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
        return cast(F, jit(function))
    finally:
        numba.config.CACHE_DIR = previous
