"""Sending one large message as a stream of small ones, which the receiver merges."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from google.protobuf.message import Message

from counterplay_api.errors import InvalidInput, LimitExceeded

M = TypeVar("M", bound=Message)

MAX_UPLOAD_BYTES = 1 << 30
CHUNK_BYTES = 1 << 20
_NUMBER_BYTES = 8
# A call's message holds a chunk at most, unless it is one that cannot be streamed and is full of labels.
MAX_MESSAGE_BYTES = 32 << 20
CHANNEL_OPTIONS = [(f"grpc.max_{way}_message_length", MAX_MESSAGE_BYTES) for way in ("send", "receive")]


def _size(item: Any) -> int:
    """Roughly the bytes that one item of a repeated field takes on the wire."""
    if isinstance(item, Message):
        return item.ByteSize()
    return len(item) if isinstance(item, bytes | str) else _NUMBER_BYTES


def _list_pieces(kind: type[Message], name: str, items: Any) -> Iterator[Message]:
    piece, size = kind(), 0
    for item in items:
        parts = [item]
        if isinstance(item, bytes):
            parts = [item[at : at + CHUNK_BYTES] for at in range(0, len(item), CHUNK_BYTES)]
        for part in parts:
            getattr(piece, name).append(part)
            size += _size(part)
            if size >= CHUNK_BYTES:
                yield piece
                piece, size = kind(), 0
    if len(getattr(piece, name)):
        yield piece


def split(message: M) -> Iterator[M]:
    if message.ByteSize() <= CHUNK_BYTES:
        yield message
        return
    kind: Any = type(message)
    for field, value in message.ListFields():
        if field.is_repeated:
            yield from _list_pieces(kind, field.name, value)  # type: ignore[misc]
        else:
            for part in split(value) if isinstance(value, Message) else [value]:
                yield kind(**{field.name: part})


def merge(pieces: Iterable[M], limit: float = float("inf")) -> M:
    """Measuring a message serialises it, so the first piece, which is often the only one, counts as a chunk."""
    pieces = iter(pieces)
    whole, size = next(pieces, None), CHUNK_BYTES
    if whole is None:
        raise InvalidInput("the stream is empty")
    for piece in pieces:
        size += piece.ByteSize()
        if size > limit + 2 * CHUNK_BYTES:  # room for the first piece, and for what frames the data
            raise LimitExceeded(f"the request is past the limit of {int(limit) >> 20:,} MiB")
        whole.MergeFrom(piece)
    return whole
