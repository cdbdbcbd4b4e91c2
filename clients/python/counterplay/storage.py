"""Results in files: a safetensors file of their arrays, with everything else as JSON in its metadata."""

import json
import os
import zlib
from collections.abc import Iterator
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from counterplay_api import arrays, envelope, migration, networks
from counterplay_api.atomic import atomic_write
from counterplay_api.errors import DamagedData, InvalidInput
from counterplay_api.v1.common_pb2 import Array
from counterplay_api.v1.stored_pb2 import SavedResult

_NETWORKS = "result.population.networks."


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


def _take_arrays(saved: SavedResult) -> dict[str, Any]:
    """Networks' parameters get a tensor each, so that other programs can load them by name."""
    found = {}
    if (stack := saved.result.population.networks).parameters:
        found = {_NETWORKS + name: array for name, array in networks.get(stack).items()}
        stack.ClearField("values")
    for name, array in _arrays_in(saved):
        found[name] = arrays.get(array)
        array.Clear()
    return found


def _put_arrays(saved: SavedResult, found: dict[str, Any]) -> None:
    for name, array in _arrays_in(saved):
        arrays.put(array, found[name])
    if (stack := saved.result.population.networks).parameters:
        parameters = {entry.name: found[_NETWORKS + entry.name] for entry in stack.parameters}
        stack.ClearField("parameters")
        networks.put(stack, stack.architecture, parameters)


def write(saved: SavedResult, path: str | os.PathLike[str]) -> None:
    """Takes the arrays out of `saved`. A file that is there stays whole until the new one is complete."""
    from counterplay_api import tensors

    found = _take_arrays(saved)
    content = json_format.MessageToJson(saved, preserving_proto_field_name=True, indent=None)
    metadata = {"counterplay": str(envelope.FORMAT), "content": content, "crc32": _checksum(content, found)}
    try:
        with atomic_write(path) as file:
            file.write(tensors.save(found, metadata))
    except OSError as error:
        raise InvalidInput(f"cannot write {os.fspath(path)}: {error.strerror}") from None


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
        _put_arrays(saved, tensors)
        migration.upgrade_result(saved.result)
    except OSError as error:
        raise InvalidInput(f"cannot read {name}: {error.strerror or 'no such file'}") from None
    except (safetensors.SafetensorError, json_format.ParseError, KeyError, ValueError, TypeError):
        raise DamagedData(f"{name} is damaged, or is not a saved Counterplay result") from None
    return saved
