"""Writes XWorld's binary files (docs/formats.md)."""

import os
import secrets
import struct
import zlib
from pathlib import Path


def wrap(kind: str, version: int, payload: bytes) -> bytes:
    header = b"XWORLD\r\n" + kind.encode().ljust(8) + struct.pack("<I", version)
    return header + struct.pack("<QI", len(payload), zlib.crc32(payload)) + payload


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """The file is either as it was or whole, whenever this is interrupted."""
    path = Path(path)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
