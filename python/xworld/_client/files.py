"""XWorld's binary files (docs/formats.md)."""

import contextlib
import os
import secrets
import struct
import zlib
from pathlib import Path

from xworld._client.endpoint import PathLike
from xworld._errors import RequestError

_HEADER_BYTES = 32


def wrap(kind: str, version: int, payload: bytes) -> bytes:
    header = b"XWORLD\r\n" + kind.encode().ljust(8) + struct.pack("<I", version)
    return header + struct.pack("<QI", len(payload), zlib.crc32(payload)) + payload


def unwrap(kind: str, version: int, file: bytes) -> bytes | None:
    """The payload, if the file is whole. The server is what says why one is not."""
    payload = file[_HEADER_BYTES:]
    return payload if wrap(kind, version, payload) == file else None


def read(path: PathLike, max_mebibytes: int) -> bytes:
    with Path(path).expanduser().open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe.
        limit = max_mebibytes << 20
        data = b"" if size > limit else file.read((size or limit) + 1)
    if max(size, len(data)) > limit:
        raise RequestError(f"{path}: the file is over the {max_mebibytes} MiB limit")
    return data


def write_atomically(path: PathLike, data: bytes, sync: bool = True) -> None:
    """The file is either as it was or whole, whenever this is interrupted.

    With `sync` that holds for a power cut too, which many small files cannot afford.
    """
    path = os.path.expanduser(path)
    partial = os.path.join(os.path.dirname(path), f".{secrets.token_hex(8)}.partial")
    try:
        with open(partial, "xb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, path) from None
        raise
