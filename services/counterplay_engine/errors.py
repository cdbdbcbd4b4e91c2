"""What the engine raises. Each message names the cause and, where there is one, the way out."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """The caller's game, policy or option is wrong."""


class LimitError(InputError):
    """The input is past a stated limit."""


class SolverError(RuntimeError):
    """A solver failed, or its answer did not pass the check."""


def choose(what: str, name: str, registry: Mapping[str, T]) -> T:
    """Look a name up in a registry, or say which names it has."""
    if name not in registry:
        raise InputError(f"unknown {what} {name!r}; choose one of: {', '.join(registry)}")
    return registry[name]
