"""Writing a file so that readers see the old content or the new, and never a part."""

import contextlib
import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from typing import IO, Any


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether the path is a pipe or a device, which cannot be replaced. /dev/stdout may lead to a plain file."""
    names_a_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))
    return names_a_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _sync_folder(folder: str) -> None:
    """Make a rename durable. Only POSIX systems can open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextlib.contextmanager
def atomic_write(path: str | os.PathLike[str], mode: str = "wb", **arguments: Any) -> Iterator[IO[Any]]:
    """Like `open`, but the content takes the path's place, durably, only when the block ends without an error."""
    if _is_stream(path):
        with open(path, mode, **arguments) as stream:
            yield stream
        return
    target = os.path.realpath(path)  # a symbolic link is kept, and its target is replaced
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), target)
    folder = os.path.dirname(target)
    draft = os.path.join(folder, f"{uuid.uuid4().hex}.draft")
    try:
        with open(draft, mode, **arguments) as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)
    _sync_folder(folder)
