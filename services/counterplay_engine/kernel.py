"""Compiling kernels with numba, and the array types that they take."""

import contextlib
import contextvars
import functools
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.fingerprint import fingerprint

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
# Unsigned, so that compiled code needs no test for negative subscripts.
Indices = NDArray[np.uint32]

F = TypeVar("F", bound=Callable[..., Any])


def _cache_folder() -> Path:
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(folder)
    import platformdirs  # only here, so that the engine can run where it is not installed

    return Path(platformdirs.user_cache_dir("counterplay"))


_CACHE = _cache_folder() / "kernels"
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}
# Sums may be reordered and fused, which lets loops use SIMD. Infinities and NaNs keep their meaning.
_FAST_MATH = ("reassoc", "contract", "nsz")
_interpreting = contextvars.ContextVar("interpreting", default=False)
_CONFIGURING = threading.Lock()


class _Kernel:
    """Stands in for numba's dispatcher, so that numba is not imported until a kernel has to run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function

    @functools.cached_property
    def _compiled(self) -> Any:
        import numba

        jit = numba.njit(fastmath=set(_FAST_MATH), **_OPTIONS)
        # numba's own cache misses a change in another file, so each version of a kernel gets its own folder.
        folder = _CACHE / fingerprint(self._function, f"{_OPTIONS} {_FAST_MATH}")
        with _CONFIGURING:
            previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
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
