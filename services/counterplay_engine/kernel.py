"""Compiling kernels with numba, and the array types that they take."""

import contextlib
import contextvars
import functools
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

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
_interpreting = contextvars.ContextVar("interpreting", default=False)
_CONFIGURING = threading.Lock()


def _digest(function: Callable[..., Any]) -> str:
    """A fingerprint of the function's module and of each kernel module that it imports from."""
    module = function.__module__
    if module not in _digests:
        origins = {str(getattr(value, "__module__", "")) for value in function.__globals__.values()}
        callees = "".join(_digests.get(origin, "") for origin in sorted(origins))
        source = Path(__file__).read_bytes() + Path(function.__code__.co_filename).read_bytes()
        _digests[module] = hashlib.sha256(source + callees.encode()).hexdigest()[:16]
    return _digests[module]


class _Kernel:
    """Stands in for numba's dispatcher, so that numba is not imported until a kernel has to run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        # numba's own cache misses a change to a callee in another file, so the folder is named after those too.
        self._function, self._folder = function, _CACHE / _digest(function)

    @functools.cached_property
    def _compiled(self) -> Any:
        import numba

        jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
        with _CONFIGURING:
            previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._folder)
            try:
                return jit(self._function)
            finally:
                numba.config.CACHE_DIR = previous

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for when one kernel calls another."""
        return self._compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return (self._function if _interpreting.get() else self._compiled)(*arguments)


def kernel(function: F) -> F:
    """Compile on first use, release the GIL, and keep the machine code on disk."""
    return cast(F, _Kernel(function))


@contextlib.contextmanager
def interpreted() -> Iterator[None]:
    """Run kernels as plain Python, which for one tiny job is quicker than loading numba."""
    token = _interpreting.set(True)
    try:
        yield
    finally:
        _interpreting.reset(token)
