"""Writes a batch's replays into a folder as they arrive."""

import collections
import secrets
import time
from pathlib import Path

from xworld import _messages as pb
from xworld._client import files
from xworld._errors import printable, warn


class Recording:
    """What `record()` returns.

    Attributes:
        folder: Where the replays go. Their names sort in the order in which they ended.
        saved: How many have been written so far.
        dropped: How many episodes have no replay, as they did not fit the server's buffer or could
            not be written.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.saved = 0
        self.dropped = 0
        # Several envs and runs can share a folder.
        self._prefix = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"

    def __repr__(self) -> str:
        return printable(
            f"<Recording in {self.folder}: {self.saved} saved, {self.dropped} dropped>"
        )

    def _save(self, arrived: "collections.deque[pb.Recordings]") -> None:
        """Empties `arrived`. If a write fails, what is unsaved stays there."""
        while arrived:
            unsaved = arrived[0].files
            done = 0
            try:
                for file in unsaved:
                    name = f"{self._prefix}-{self.saved:09}-game{file.game}.xwr"
                    files.write_atomically(self.folder / name, file.data, sync=False)
                    self.saved += 1
                    done += 1
            finally:
                del unsaved[:done]
            dropped = arrived.popleft().dropped
            self.dropped += dropped
            if dropped and dropped == self.dropped:
                warn(
                    "the recording's buffer is full, so some episodes get no replay; "
                    "raise buffer_bytes, or record fewer games"
                )


class Inbox:
    """The replays that have arrived, until they are written."""

    def __init__(self) -> None:
        self.open = False  # The server is recording.
        self.arrived: collections.deque[pb.Recordings] = collections.deque()
        self.recording: Recording | None = None
        self.failed = False  # A write has failed, and the user has yet to hear of it.
        self._has_raised = False

    def take_from(self, response: pb.Response) -> None:
        fetched = response.HasField("recordings")
        new = response.recordings if fetched else response.results.recordings
        if fetched or new.files or new.dropped:
            self.arrived.append(new)

    def save(self) -> None:
        """A failure is raised once. While it lasts, the replays are dropped from then on."""
        try:
            self._write()
        except OSError as error:
            self._has_raised, self.failed = True, False
            cause = f"{error.strerror}; replays are dropped until they can be written again"
            raise OSError(error.errno, cause, error.filename) from None

    def try_saving(self) -> None:
        """After a failure the next step saves again, and so raises it before anything changes."""
        try:
            self._write()
        except OSError:
            self.failed = True

    def end(self) -> None:
        self.save()
        self.recording = None
        self._has_raised = False

    def _write(self) -> None:
        if (recording := self.recording) is None:
            return
        saved = recording.saved
        try:
            recording._save(self.arrived)
        except OSError:
            if not self._has_raised:
                raise
            recording.dropped += sum(len(each.files) + each.dropped for each in self.arrived)
            self.arrived.clear()
        else:
            self._has_raised &= recording.saved == saved
        self.failed = False
