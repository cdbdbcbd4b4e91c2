"""A kernel's cached machine code is used only while all that went into it is unchanged."""

import importlib
import sys

import pytest

from counterplay_engine import kernel

SOURCES = {
    "constants": "import numpy as np\nOFFSET = 1\nSCALE = 10\nTABLE = np.array([100])\nUNUSED = 0\n",
    "shapes": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    a: int\n    b: int\n",
    "inner": (
        "from counterplay_engine.kernel import kernel\nimport constants\nfrom constants import OFFSET\n"
        "@kernel\ndef leaf(x):\n    return x + OFFSET + constants.SCALE + constants.TABLE[0] + 1000\n"
    ),
    "middle": (
        "from counterplay_engine.kernel import kernel\nfrom inner import leaf\n"
        "@kernel\ndef relay(x):\n    return leaf(x)\n"
    ),
    "outer": (
        "from counterplay_engine.kernel import kernel\nimport middle\nfrom shapes import Pair\n"
        "@kernel\ndef top(pair: Pair):\n    return middle.relay(pair.a)\n"
    ),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the modules afresh. Gives the outer kernel's answer, and whether its code came from the cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kernel, "_CACHE", tmp_path / "cache")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)

    def import_and_call():
        importlib.invalidate_caches()
        try:
            outer = importlib.import_module("outer")
            return outer.top(outer.Pair(a=0, b=50_000)), bool(outer.top._compiled.stats.cache_hits)
        finally:
            for name in SOURCES:
                sys.modules.pop(name, None)

    return import_and_call


@pytest.mark.parametrize(
    ("module", "old", "new", "wanted"),
    [
        ("inner", "1000", "2000", (2111, False)),
        ("constants", "OFFSET = 1", "OFFSET = 2", (1112, False)),
        ("constants", "SCALE = 10", "SCALE = 20", (1121, False)),
        ("constants", "[100]", "[200]", (1211, False)),
        ("shapes", "a: int\n    b: int", "b: int\n    a: int", (1111, False)),
        ("constants", "UNUSED = 0", "UNUSED = 1", (1111, True)),
    ],
    ids=["callee", "imported constant", "module's constant", "array", "order of fields", "unused constant"],
)
def test_a_kernel_recompiles_when_something_that_it_uses_changes(run, tmp_path, module, old, new, wanted):
    assert run() == (1111, False)
    (tmp_path / f"{module}.py").write_text(SOURCES[module].replace(old, new))
    assert run() == wanted
