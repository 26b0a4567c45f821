"""XWorld's binary files (docs/formats.md)."""

import contextlib
import os
import re
import secrets
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from xworld._endpoint import PathLike
from xworld._errors import RequestError

if sys.platform != "win32":
    import fcntl

HEADER_BYTES = 32
_PARTIAL = re.compile(r"\.[0-9a-f]+\.partial")


def as_text(path: PathLike) -> str:
    """Spells a path for people, even if it is no UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def wrap(kind: str, version: int, payload: bytes | bytearray) -> bytes:
    header = b"XWORLD\r\n" + kind.encode().ljust(8) + struct.pack("<I", version)
    return header + struct.pack("<QI", len(payload), zlib.crc32(payload)) + payload


def unwrap(kind: str, version: int, file: bytes) -> bytes | None:
    """Gives the payload, if the file is whole. The server is what says why one is not."""
    payload = file[HEADER_BYTES:]
    return payload if wrap(kind, version, payload) == file else None


def read(path: PathLike, max_mebibytes: int) -> bytes:
    with Path(path).expanduser().open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # It is 0 for a pipe.
        limit = max_mebibytes << 20
        data = b"" if size > limit else file.read((size or limit) + 1)
    if max(size, len(data)) > limit:
        raise RequestError(f"{path}: the file is over the {max_mebibytes} MiB limit")
    return data


def write_atomically(path: PathLike, data: bytes, sync: bool = True) -> None:
    with writing(path, sync) as file:
        file.write(data)


@contextlib.contextmanager
def writing(path: PathLike, sync: bool, replace: bool = True) -> Iterator[BinaryIO]:
    """The file is either as it was or whole, whenever this is interrupted.

    With `sync` that holds for a power cut too, and the folder is swept. Many small files can afford
    neither.
    """
    path = os.path.expanduser(path)
    if sync:
        sweep(os.path.dirname(path) or ".")
    try:
        with _partial_file(os.path.dirname(path)) as file:
            yield file
            file.flush()
            if sync:
                os.fsync(file.fileno())
            if not replace:
                open(path, "x").close()  # If two write at once, only one gets past this.
            if sys.platform == "win32":
                file.close()  # An open file cannot be renamed there.
            os.replace(file.name, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def sweep(folder: PathLike) -> None:
    """Removes the partial files whose writers have died."""
    with contextlib.suppress(OSError):
        for name in filter(_PARTIAL.fullmatch, os.listdir(folder)):
            with contextlib.suppress(OSError), lock(Path(folder, name), os.O_WRONLY) as held:
                if held:
                    os.unlink(Path(folder, name))


@contextlib.contextmanager
def lock(path: PathLike, flags: int = os.O_RDONLY) -> Iterator[bool]:
    """Gives whether the file system has such locks. Raises BlockingIOError if another holds it."""
    if sys.platform == "win32":
        yield False
        return
    with contextlib.ExitStack() as stack:
        descriptor = os.open(path, flags | os.O_NONBLOCK)
        stack.callback(os.close, descriptor)
        if held := _try_locking(descriptor):  # A forked child would otherwise keep it.
            stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
        yield held


def _try_locking(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True


@contextlib.contextmanager
def _partial_file(folder: str) -> Iterator[BinaryIO]:
    """Opens a new file, whose lock tells a sweep that its writer lives. See base/file.h."""
    while True:
        partial = os.path.join(folder, f".{secrets.token_hex(8)}.partial")
        try:
            with open(partial, "xb") as file:
                try:
                    if sys.platform != "win32":
                        _try_locking(file.fileno())
                    os.stat(partial)
                except (BlockingIOError, FileNotFoundError):
                    continue  # A sweep came first.
                yield file
                return
        except BaseException:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(partial)
            raise
