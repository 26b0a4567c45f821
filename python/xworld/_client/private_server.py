"""A server that belongs to this process."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import tempfile
import threading
import weakref

from xworld._client.affinity import unbound
from xworld._client.arrays import check_int32
from xworld._client.program import find_program, program_environment
from xworld._errors import ServerError

_CLOSE_ON_EXEC = 1
_STDERR_TAIL_BYTES = 2000
_MAX_FOLDER_LENGTH = 80  # A socket's whole path must fit in 107 bytes.


class PrivateServer:
    """Listens on a socket in a folder that only this user can enter, and dies with this process."""

    def __init__(self, threads: int | None) -> None:
        command = [find_program(), "serve", "--owner", str(os.getpid())]
        if threads is not None:
            command += ["--threads", str(check_int32(threads, "threads"))]
        parts = contextlib.ExitStack()
        self.stop = weakref.finalize(self, _stop, parts, os.getpid())
        try:
            self._start(command, parts)
        except BaseException as error:
            self.stop()
            if isinstance(error, OSError):
                raise ServerError(f"the private server did not start: {error}") from None
            raise

    def _start(self, command: list[str], parts: contextlib.ExitStack) -> None:
        parent = tempfile.gettempdir()
        plain = parent.isascii() and all(c.isalnum() or c in "/._-" for c in parent)
        folder = tempfile.mkdtemp(
            prefix="xworld-", dir=parent if plain and len(parent) < _MAX_FOLDER_LENGTH else "/tmp"
        )
        parts.callback(shutil.rmtree, folder, ignore_errors=True)
        self.address = f"unix:{folder}/socket"
        self.shortcut = f"{folder}/shortcut"
        self.shared_memory = _memory_file()
        parts.callback(os.close, self.shared_memory)
        self._errors = parts.enter_context(open(_memory_file(), "rb", buffering=0))  # noqa: SIM115
        command += ["--listen", self.address, "--shortcut", self.shortcut]
        command += ["--shared-memory", str(self.shared_memory)]
        with unbound():
            # In a session of its own, it does not get the terminal's or a notebook's Ctrl-C.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=program_environment(),
                start_new_session=True,
                pass_fds=[self.shared_memory],
            )
        parts.callback(self.process.wait)
        parts.callback(self.process.kill)  # It holds nothing that needs saving.
        assert self.process.stdout is not None
        with self.process.stdout as output:
            if not output.readline().startswith(b"listening on "):
                raise ChildProcessError(f"it {self.why_gone(patience=5) or 'hung up'}")

    def why_gone(self, patience: float = 0.2) -> str | None:
        """Says how the server ended, if it has, with the last that it said."""
        try:
            code = self.process.wait(patience)  # Its socket closes a moment before it is gone.
        except subprocess.TimeoutExpired:
            return None
        end = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _STDERR_TAIL_BYTES, 0))
        said = self._errors.readall().decode(errors="replace").strip()
        return f"{end}: {said}" if said else end


_lock = threading.Lock()
_kept: dict[int, PrivateServer] = {}  # The key is the owning process's id.


def kept_private_server() -> PrivateServer:
    """Gives the server that this process starts once, for statistics and replays."""
    with _lock:
        server = _kept.get(os.getpid())
        if server is None or server.process.poll() is not None:
            server = _kept[os.getpid()] = PrivateServer(threads=None)
        return server


def _memory_file() -> int:
    """Makes a file with no name, so it goes when both processes have, however they end."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("xworld")
    # A Python that was built against an old glibc lacks the function.
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"xworld", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise ServerError(f"cannot make shared memory: {os.strerror(ctypes.get_errno())}")
    return descriptor


def _stop(parts: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # A forked child leaves its parent's server alone.
        parts.close()
