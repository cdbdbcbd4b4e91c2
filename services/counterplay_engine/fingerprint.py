"""A fingerprint of all that goes into a kernel's machine code.

numba compiles callees and global constants into the caller, but its cache notices only a change to the caller's own
file. The fingerprint follows every name that the caller uses, into other modules and to any depth. It reads the
loaded code and values, not files, so it describes what this process would compile.
"""

import hashlib
import sys
import typing
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# numba has its own implementation of what these offer, so their Python code is never compiled.
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}


def fingerprint(function: Callable[..., Any], settings: str) -> str:
    """`settings` names the compiler's options."""
    parts = [settings, *_describe(function, names=(), seen=set())]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _in_library(module_name: str) -> bool:
    return module_name.partition(".")[0] in _LIBRARIES


def _names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that the code names, with those of its inner functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _used_by(function: FunctionType, names: tuple[str, ...]) -> tuple[Any, ...]:
    """Annotations count because the order of a named tuple's fields is compiled in."""
    return (
        function.__code__,
        function.__defaults__,
        tuple(function.__annotations__.values()),
        tuple(cell.cell_contents for cell in function.__closure__ or ()),
        tuple(function.__globals__[name] for name in names if name in function.__globals__),
    )


def _describe(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """Texts that change when the value does. `names` are the attributes that may be taken from a module."""
    if isinstance(value, ModuleType):
        yield value.__name__
        if not _in_library(value.__name__) and (value, names) not in seen:
            seen.add((value, names))
            attributes = vars(value)
            yield from _describe([attributes[name] for name in names if name in attributes], names, seen)
    elif isinstance(value, FunctionType | type):
        yield f"{value.__module__}.{value.__qualname__}"
        if not _in_library(value.__module__) and value not in seen:
            seen.add(value)
            yield from _describe_definition(value, seen)
    elif isinstance(value, CodeType):
        yield value.co_code.hex()
        yield from _describe((value.co_names, value.co_consts), names, seen)
    elif isinstance(value, tuple | list):
        yield f"{len(value)} items {getattr(value, '_fields', '')}"
        for item in value:
            yield from _describe(item, names, seen)
    elif isinstance(value, frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, int | float | complex | str | bytes | slice | np.generic | np.dtype | None):
        yield repr(value)
    elif arguments := typing.get_args(value):  # an annotation such as tuple[Rows, Rows]
        yield from _describe(arguments, names, seen)
    elif hasattr(value, "__wrapped__"):  # another kernel
        yield from _describe(value.__wrapped__, names, seen)
    else:
        yield str(getattr(value, "__name__", type(value).__name__))


def _describe_definition(value: FunctionType | type, seen: set[Any]) -> Iterator[str]:
    if isinstance(value, FunctionType):
        names = tuple(_names_in(value.__code__))
        yield from _describe(_used_by(value, names), names, seen)
    else:
        fields = getattr(value, "__annotations__", {})
        defaults = getattr(value, "_field_defaults", {})
        members = getattr(value, "__members__", {})  # of an enumeration
        yield from _describe([*fields.items(), *defaults.items(), *members.values()], (), seen)
