"""A server that belongs to this process."""

import os
import shutil
import subprocess
import tempfile
import weakref

from xworld._program import find_program
from xworld.errors import ServerError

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
        command = [program, "serve", "--listen", self.address, "--owner", str(os.getpid())]
        if threads is not None:
            command += ["--threads", str(threads)]
        with tempfile.TemporaryFile() as errors:
            # In a session of its own, it does not get the terminal's or a notebook's Ctrl-C.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
            self.stop = weakref.finalize(self, _stop, self.process, folder, os.getpid())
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


def _stop(process: subprocess.Popen[bytes], folder: str, owner: int) -> None:
    if os.getpid() != owner:  # A forked child leaves its parent's server alone.
        return
    process.kill()  # It holds nothing that needs saving.
    process.wait()
    shutil.rmtree(folder, ignore_errors=True)
