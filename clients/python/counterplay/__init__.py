"""Counterplay: equilibria, PSRO populations and portfolios for two-player zero-sum games."""

import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from counterplay.public import *  # noqa: F403
else:
    # Loaded on first use, so that importing the package, as the command line's help does, costs nothing.
    def __getattr__(name: str) -> Any:
        # `from counterplay import storage` asks here first, and must not load the whole package.
        is_private_or_module = name.startswith("_") or importlib.util.find_spec(f"{__name__}.{name}")
        if name == "__all__" or not is_private_or_module:
            from counterplay import public

            if hasattr(public, name):
                return getattr(public, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
