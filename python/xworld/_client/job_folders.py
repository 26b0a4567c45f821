"""The folders that a job reads and writes through its client. Nothing else is open to it."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

from xworld import _messages as pb
from xworld._client import files
from xworld._errors import RequestError, ServerError

# A folder of runs may hold much else, which is none of the server's business. The command has
# the same list.
_READABLE = re.compile(
    r"(plan|report|training)\.json|report\.html|(episodes|races|sweep|scenarios)\.csv"
    r"|resume\.xwt|policy\.xww|.*\.xw[rp]",
    re.IGNORECASE | re.DOTALL,
)


Roots: TypeAlias = dict[Path, Path]
"""Each folder as the job names it, and where it is. A policy may change the working directory."""


def find_roots(*named: bytes) -> Roots:
    paths = (Path(os.fsdecode(path)) for path in named if path)
    return {path: path.absolute() for path in paths}


def _inside(named: bytes, roots: Roots) -> Path:
    path = Path(os.fsdecode(named))
    for root, place in roots.items():
        if path.is_relative_to(root) and ".." not in path.relative_to(root).parts:
            return place / path.relative_to(root)
    raise ServerError(f"the server named {path!r}, which is outside the job's folders")


def _failure(error: OSError) -> pb.FoundFile:
    absent = isinstance(error, FileNotFoundError | NotADirectoryError)
    return pb.FoundFile(absent=absent, problem=error.strerror)


def list_folder(named: bytes, roots: Roots) -> list[pb.FoundFile]:
    folder = _inside(named, roots)
    try:
        with os.scandir(folder) as entries:
            return [
                pb.FoundFile(
                    name=os.fsencode(each.name), is_folder=each.is_dir(follow_symlinks=False)
                )
                for each in entries
            ]
    except OSError as error:
        return [_failure(error)]


def read_files(read: pb.JobUpdate.Read, roots: Roots, room: int) -> Iterator[pb.FoundFile]:
    offset = read.offset
    for named in read.paths:
        if not _READABLE.fullmatch((path := _inside(named, roots)).name):
            raise ServerError(f"the server asked for {path!r}, which is no file of a run")
        try:
            with path.open("rb") as file:
                size = file.seek(0, os.SEEK_END) - file.seek(offset)
                found = pb.FoundFile(data=file.read(min(max(size, 0), room)), more=size > room)
        except OSError as error:
            size, found = 0, _failure(error)
        yield found
        offset, room = 0, room - size
        if room <= 0:
            return


class OutFolder:
    """Writes a job's files."""

    def __init__(self, named: bytes) -> None:
        self._roots = find_roots(named)
        self._ready: set[Path] = set()  # These folders exist, and have been swept.
        self._arriving = contextlib.ExitStack()
        self._file: BinaryIO | None = None

    @contextlib.contextmanager
    def held(self, must_be_empty: bool) -> Iterator[None]:
        """Keeps other runs out. A folder that was made for nothing is removed again."""
        (path,) = self._roots.values()
        existed = path.exists()
        path.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(files.lock(path))
            except BlockingIOError:
                raise RequestError(f"{path} is not empty: another run is writing to it") from None
            files.sweep(path)
            if must_be_empty and any(path.iterdir()):
                raise RequestError(
                    f"{path} is not empty; choose another folder, or pass resume=True to go on "
                    "with its run"
                )
            if not existed:
                stack.callback(_remove, path)
            with self._arriving:
                yield
                if self._file is not None:
                    raise ServerError("the server sent only a part of a file")

    def apply(self, change: pb.FileChange) -> None:
        path = _inside(change.path, self._roots)
        if change.remove:
            return _remove(path)
        if path.parent not in self._ready:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.sweep(path.parent)
            self._ready.add(path.parent)
        if self._file is None:
            writing = files.writing(path, change.sync, replace=not change.is_new)
            self._file = self._arriving.enter_context(writing)
        self._file.write(change.data)
        if not change.more:
            self._file = None
            self._arriving.close()


def _remove(path: Path) -> None:
    """Removes a file or an empty folder. What cannot be removed does no harm."""
    with contextlib.suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
