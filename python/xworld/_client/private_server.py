"""A server that belongs to this process."""

import ctypes
import os
import shutil
import subprocess
import tempfile
import threading
import weakref

from xworld._client.program import find_program
from xworld._errors import ServerError

_CLOSE_ON_EXEC = 1
_MAX_FOLDER_LENGTH = 80  # A socket's whole path must fit in 107 bytes.


class PrivateServer:
    """Listens on a socket in a folder that only this user can enter, and dies with this process."""

    def __init__(self, threads: int | None) -> None:
        program = find_program()
        parent = tempfile.gettempdir()
        plain = parent.isascii() and all(c.isalnum() or c in "/._-" for c in parent)
        folder = tempfile.mkdtemp(
            prefix="xworld-", dir=parent if plain and len(parent) < _MAX_FOLDER_LENGTH else "/tmp"
        )
        self.address = f"unix:{folder}/socket"
        self.shortcut = f"{folder}/shortcut"
        command = [program, "serve", "--listen", self.address, "--owner", str(os.getpid())]
        if threads is not None:
            command += ["--threads", str(threads)]
        # It has no name, so it goes when both processes have, however they end.
        self.shared_memory = _memory_file()
        command += ["--shared-memory", str(self.shared_memory), "--shortcut", self.shortcut]
        with tempfile.TemporaryFile() as errors:
            # In a session of its own, it does not get the terminal's or a notebook's Ctrl-C.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
                pass_fds=[self.shared_memory],
            )
            self.stop = weakref.finalize(
                self, _stop, self.process, folder, self.shared_memory, os.getpid()
            )
            assert self.process.stdout is not None
            with self.process.stdout as output:
                ready = output.readline().startswith(b"listening on ")
            if not ready:
                self.stop()
                errors.seek(0)
                cause = errors.read().decode(errors="replace").strip()
                raise ServerError(f"the private server did not start: {cause}")

    def why_gone(self) -> str | None:
        """How the server ended, if it has."""
        try:
            code = self.process.wait(timeout=0.2)  # Its socket closes a moment before it is gone.
        except subprocess.TimeoutExpired:
            return None
        return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"


_lock = threading.Lock()
_kept: dict[int, PrivateServer] = {}  # By the process that owns it.


def kept_private_server() -> PrivateServer:
    """One that this process starts once, for statistics and replays."""
    with _lock:
        server = _kept.get(os.getpid())
        if server is None or server.process.poll() is not None:
            server = _kept[os.getpid()] = PrivateServer(threads=None)
        return server


def _memory_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("xworld")
    # A Python that was built against an old glibc lacks the function.
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"xworld", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise ServerError(f"cannot make shared memory: {os.strerror(ctypes.get_errno())}")
    return descriptor


def _stop(process: subprocess.Popen[bytes], folder: str, memory: int, owner: int) -> None:
    if os.getpid() != owner:  # A forked child leaves its parent's server alone.
        return
    process.kill()  # It holds nothing that needs saving.
    process.wait()
    os.close(memory)
    shutil.rmtree(folder, ignore_errors=True)
