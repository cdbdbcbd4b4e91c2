"""Counterplay: equilibria, PSRO populations and portfolios for two-player zero-sum games."""

import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from counterplay.public import *  # noqa: F403
else:
    # Loaded on first use, so that importing the package, as the command line's help does, costs nothing.
    def __getattr__(name: str) -> Any:
        offered = name == "__all__" or not (
            name.startswith("_") or importlib.util.find_spec(f"{__name__}.{name}")
        )
        if offered and hasattr(public := importlib.import_module("counterplay.public"), name):
            return getattr(public, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
