"""Sending one large message as a stream of small ones, which the receiver merges."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from google.protobuf.message import Message

from counterplay_api.errors import InvalidInput, LimitExceeded

M = TypeVar("M", bound=Message)

MAX_UPLOAD_BYTES = 1 << 30
CHUNK_BYTES = 1 << 20
# A call's message holds a chunk at most, unless it is one that cannot be streamed and is full of labels.
MAX_MESSAGE_BYTES = 32 << 20
CHANNEL_OPTIONS = [(f"grpc.max_{way}_message_length", MAX_MESSAGE_BYTES) for way in ("send", "receive")]


def _list_pieces(kind: type[Message], name: str, items: Any) -> Iterator[Message]:
    piece, size = kind(), 0
    for item in items:
        parts = [item]
        if isinstance(item, bytes):
            parts = [item[at : at + CHUNK_BYTES] for at in range(0, len(item), CHUNK_BYTES)]
        for part in parts:
            getattr(piece, name).append(part)
            size += (
                part.ByteSize() if isinstance(part, Message) else len(part) if hasattr(part, "__len__") else 8
            )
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
    pieces = iter(pieces)
    whole, size = next(pieces, None), CHUNK_BYTES
    if whole is None:
        raise InvalidInput("the stream is empty")
    for piece in pieces:
        size += piece.ByteSize()
        if size > limit + 2 * CHUNK_BYTES:
            raise LimitExceeded(f"the request is past the limit of {int(limit) >> 20:,} MiB")
        whole.MergeFrom(piece)
    return whole
