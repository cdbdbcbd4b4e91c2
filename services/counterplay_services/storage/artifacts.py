"""Immutable files under an fsspec URL: a folder, a shared volume or an object store."""

import errno
import os

import fsspec
from fsspec.implementations.local import LocalFileSystem

from counterplay_api import envelope
from counterplay_api.atomic import atomic_write
from counterplay_api.errors import NotFound


class Artifacts:
    def __init__(self, url: str) -> None:
        self._files, self._root = fsspec.core.url_to_fs(url)

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"

    def exists(self, key: str) -> bool:
        return bool(self._files.exists(self._path(key)))

    def modified(self, key: str) -> float:
        """The Unix time at which the file was written."""
        return float(self._files.modified(self._path(key)).timestamp())

    def read(self, key: str) -> bytes:
        try:
            return envelope.unwrap(self._files.cat_file(self._path(key)), self._path(key))
        except FileNotFoundError:
            raise NotFound(f"the stored file {key} is gone") from None

    def write(self, key: str, payload: bytes) -> None:
        """Once this returns the file is durable, and until then no reader sees any of it."""
        path = self._path(key)
        if not isinstance(self._files, LocalFileSystem):  # an object store's put is atomic as it is
            self._files.pipe_file(path, envelope.header(payload) + payload)
            return
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with atomic_write(path) as file:
            file.writelines([envelope.header(payload), payload])

    def remove(self, key: str) -> None:
        """Remove a file, or a folder with all that it holds."""
        try:
            self._files.rm(self._path(key), recursive=True)
        except OSError as error:
            # A writer who got in meanwhile finds that its job is gone, and removes the folder itself.
            if not isinstance(error, FileNotFoundError) and error.errno != errno.ENOTEMPTY:
                raise

    def keys(self, folder: str) -> list[str]:
        """The keys of what a folder holds."""
        self._files.invalidate_cache()  # an object store's client remembers listings
        try:
            paths = self._files.ls(self._path(folder), detail=False)
        except FileNotFoundError:
            return []
        return [f"{folder}/{path.rpartition('/')[2]}" for path in paths]
