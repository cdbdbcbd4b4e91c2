"""Numbering the workers of one host, so that they can take different GPUs."""

import functools
import os
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

_BOOT_ID = Path(
    "/proc/sys/kernel/random/boot_id"
)  # unlike the host's name, it is the same in all its containers
_held: list[BaseFileLock] = []  # until the process ends, however it does


def _take(path: Path) -> bool:
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    _held.append(lock)
    return True


@functools.cache
def worker_number(artifacts_url: str) -> int:
    """The lowest that no other living process holds.

    The locks lie with the artifacts if those are in a folder, as containers share no other.
    """
    artifacts = Path(artifacts_url.removeprefix("file://"))
    folder = artifacts if artifacts.is_dir() else Path(tempfile.gettempdir())
    host = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else "host"
    number = 0
    while not _take(folder / f"counterplay-{os.getuid()}-{host}-{number}.lock"):
        number += 1
    return number
