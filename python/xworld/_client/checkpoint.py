"""Moves a batch's checkpoint in parts, since a large one would not fit a message."""

from collections.abc import Callable

from xworld import _messages as pb
from xworld._client import files
from xworld._client.wire import Reply

MAX_MEBIBYTES = 4096
_GAMES_PER_PART = 1 << 16  # They fit a server's default --max-request.


def fetch(call: Callable[[pb.Request], Reply], size: int) -> bytes:
    if size <= _GAMES_PER_PART:
        return call(pb.Request(save_checkpoint={})).response.checkpoint.file
    payload = bytearray()
    for first in range(0, size, _GAMES_PER_PART):
        games = {"indices": range(first, min(first + _GAMES_PER_PART, size))}
        file = call(pb.Request(save_checkpoint={"games": games})).response.checkpoint.file
        part = pb.Checkpoint.FromString(file[files.HEADER_BYTES :])
        # Messages that follow each other read as one, and this one may pass a message's 2 GiB.
        payload += (pb.Checkpoint(slots=part.slots) if first else part).SerializeToString()
    return files.wrap("batch", 0, payload)


def send(call: Callable[[pb.Request], Reply], size: int, file: bytes) -> None:
    """The pieces are as many as the parts were, so a server takes back whatever it gave."""
    if size <= _GAMES_PER_PART or not file:
        call(pb.Request(load_checkpoint={"file": file}))
        return
    pieces = -(-size // _GAMES_PER_PART)
    length = -(-len(file) // pieces)
    for offset in range(0, len(file), length):
        piece = {"file": file[offset : offset + length], "offset": offset, "file_bytes": len(file)}
        call(pb.Request(load_checkpoint=piece))
