"""The progress of a call that waits, as records at the level INFO from the logger `counterplay.progress`."""

import logging
import time

log = logging.getLogger("counterplay.progress")
_SECONDS_BETWEEN = 1.0


def is_wanted() -> bool:
    return log.isEnabledFor(logging.INFO)


class Reporter:
    """Says nothing of work that ends within a second."""

    def __init__(self) -> None:
        self._reported = time.monotonic()

    def __call__(self, done: float, note: str) -> None:
        if (note or 0 < done < 1) and time.monotonic() - self._reported > _SECONDS_BETWEEN:
            self._reported = time.monotonic()
            log.info("%s", f"{done:.0%} {note}" if done else note)
