"""Moves a batch's checkpoint in parts, since a large one would not fit a message."""

from collections.abc import Callable

from xworld import _messages as pb
from xworld._client import files
from xworld._client.wire import Reply
from xworld._endpoint import PathLike
from xworld._errors import RequestError

MAX_MEBIBYTES = 4096
_START = b"XWORLD\r\nbatch"
_GAMES_PER_PART = 1 << 16
_LARGEST_PIECE = 64 << 20
_ROOM_FOR_REQUEST = 1024  # A request takes at most this many bytes around its piece.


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


def send(call: Callable[[pb.Request], Reply], file: bytes, max_request_bytes: int) -> None:
    """Sends a large file in pieces, which is worth it only if it begins as a checkpoint."""
    length = min(max_request_bytes or _LARGEST_PIECE, _LARGEST_PIECE) - _ROOM_FOR_REQUEST
    if len(file) <= length or not file.startswith(_START):
        call(pb.Request(load_checkpoint={"file": file}))
        return
    for offset in range(0, len(file), length):
        piece = {"file": file[offset : offset + length], "offset": offset, "file_bytes": len(file)}
        call(pb.Request(load_checkpoint=piece))


def write(path: PathLike, file: bytes) -> None:
    """Refuses a file that could not be read again."""
    if len(file) > MAX_MEBIBYTES << 20:
        raise RequestError(f"{path}: the checkpoint would be over the {MAX_MEBIBYTES} MiB limit")
    files.write_atomically(path, file)


def with_stacks(file: bytes, stacks: bytes) -> bytes:
    """Puts a FrameStack's data first, where it can be found without parsing the games."""
    first = pb.Checkpoint(frame_stacks=stacks).SerializeToString()
    return files.wrap("batch", 0, first + file[files.HEADER_BYTES :])


def stacks_in(path: PathLike) -> bytes:
    """Takes a file that a server has accepted. The result is empty if that has no stacks."""
    payload = files.read(path, MAX_MEBIBYTES)[files.HEADER_BYTES :]
    if payload[0] >> 3 != pb.Checkpoint.FRAME_STACKS_FIELD_NUMBER:
        return b""
    # Its length follows in groups of seven bits, each but the last with the eighth set.
    start = next(at for at in range(1, len(payload)) if payload[at] < 128) + 1
    size = sum((byte & 127) << 7 * i for i, byte in enumerate(payload[1:start]))
    return payload[start : start + size]
