"""Timing one piece of work beside its peer."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: float  # seconds
    peer: str
    theirs: float
    target: float  # the least acceptable theirs / ours

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = "" if ratio >= self.target else " MISSED"
        peer, digits = f"{self.peer} {duration(self.theirs)}", 0 if ratio > 20 else 2
        return f"| {self.work} | {duration(self.ours)} | {peer} | {ratio:,.{digits}f}× | {self.target:g}×{verdict} |"


def duration(seconds: float) -> str:
    unit, size = next(((u, s) for u, s in (("s", 1), ("ms", 1e-3)) if seconds >= s), ("µs", 1e-6))
    return f"{seconds / size:.3g} {unit}"


def once(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def typical(work: Callable[[], object], seconds: float = 0.7) -> float:
    """The median wall time, over as many calls as fit."""
    times = [once(work)]
    while sum(times) < seconds:
        times.append(once(work))
    return statistics.median(times)
