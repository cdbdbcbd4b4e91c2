"""Guards for the binary formats, whose libraries raise many kinds of error on a damaged file."""

import contextlib
import io
import zipfile
from collections.abc import Iterator

from counterplay_engine.errors import InputError, LimitError

MAX_UNPACKED_BYTES = 2 << 30


@contextlib.contextmanager
def reading(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"not a readable {kind} file ({error})") from None


def open_zip(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise LimitError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
    return archive
