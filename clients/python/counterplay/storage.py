"""Results in files: a safetensors file of their arrays, with everything else as JSON in its metadata."""

import json
import os
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from counterplay_api import arrays, envelope
from counterplay_api.errors import DamagedData, InvalidInput
from counterplay_api.v1.common_pb2 import Array
from counterplay_api.v1.stored_pb2 import SavedResult


def _arrays_in(message: Message, path: str = "") -> Iterator[tuple[str, Array]]:
    for field, value in message.ListFields():
        if isinstance(value, Array):
            yield path + field.name, value
        elif isinstance(value, Message):
            yield from _arrays_in(value, f"{path}{field.name}.")


def _checksum(content: str, tensors: dict[str, Any]) -> str:
    total = zlib.crc32(content.encode())
    for name in sorted(tensors):
        total = zlib.crc32(
            tensors[name].tobytes(), zlib.crc32(f"{name}{tensors[name].shape}".encode(), total)
        )
    return str(total)


def write(saved: SavedResult, path: str | os.PathLike[str]) -> None:
    """Takes the arrays out of `saved`. A file that is there stays whole until the new one is complete."""
    import safetensors.numpy

    tensors = {}
    for name, array in _arrays_in(saved):
        tensors[name] = arrays.get(array)
        array.Clear()
    content = json_format.MessageToJson(saved, preserving_proto_field_name=True, indent=None)
    metadata = {"counterplay": str(envelope.FORMAT), "content": content, "crc32": _checksum(content, tensors)}
    draft = Path(f"{os.fspath(path)}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with draft.open("wb") as file:
            file.write(safetensors.numpy.save(tensors, metadata))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InvalidInput(f"cannot write {os.fspath(path)}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()


def read(path: str | os.PathLike[str]) -> SavedResult:
    import safetensors

    name = os.fspath(path)
    try:
        with safetensors.safe_open(name, "numpy") as file:
            metadata = file.metadata() or {}
            envelope.check_format(int(metadata["counterplay"]), name)
            tensors = {key: file.get_tensor(key) for key in file.offset_keys()}
        if metadata["crc32"] != _checksum(metadata["content"], tensors):
            raise DamagedData(f"{name} is damaged: its checksum does not match")
        saved = json_format.ParseDict(json.loads(metadata["content"]), SavedResult())
        for key, array in _arrays_in(saved):
            arrays.put(array, tensors[key])
    except OSError as error:
        raise InvalidInput(f"cannot read {name}: {error.strerror or 'no such file'}") from None
    except (safetensors.SafetensorError, json_format.ParseError, KeyError, ValueError, TypeError):
        raise DamagedData(f"{name} is damaged, or is not a saved Counterplay result") from None
    return saved
