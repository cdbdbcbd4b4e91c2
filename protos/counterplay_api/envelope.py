"""The header on every stored file: a magic word, the format version, and a CRC-32 of the payload."""

import struct
import zlib

from counterplay_api.errors import DamagedData

FORMAT = 2  # `migration` reads the earlier one
_MAGIC = b"CNTRPLAY"
_HEADER = struct.Struct("<8sII")


def header(payload: bytes) -> bytes:
    return _HEADER.pack(_MAGIC, FORMAT, zlib.crc32(payload))


def check_format(version: int, name: str) -> None:
    if version > FORMAT:
        raise DamagedData(f"{name} has format {version}, from a newer Counterplay; upgrade to read it")


def unwrap(data: bytes, name: str) -> bytes:
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise DamagedData(f"{name} is damaged, or is not a Counterplay file")
    _, version, checksum = _HEADER.unpack_from(data)
    check_format(version, name)
    if zlib.crc32(payload := data[_HEADER.size :]) != checksum:
        raise DamagedData(f"{name} is damaged: its checksum does not match")
    return payload
