"""Keeps gRPC and `os.fork` apart: gRPC's threads and locks do not survive a fork."""

import contextlib
import os
import time
import weakref
from pathlib import Path

# gRPC shuts down in the background after its last channel has closed, and offers no way to wait for
# that. Its threads' names are the only sign.
_GRPC_THREADS = ("grpc_", "event_engine", "lifeguard")
_LONGEST_WAIT_SECONDS = 2  # They never end if another library is using gRPC.

_users: "weakref.WeakSet[object]" = weakref.WeakSet()
_may_be_running = False
_forked_while_in_use = False


def add_grpc_user(user: object) -> None:
    global _may_be_running
    _may_be_running = True
    _users.add(user)


def remove_grpc_user(user: object) -> None:
    _users.discard(user)


def forked_while_grpc_was_in_use() -> bool:
    return _forked_while_in_use


def _grpc_has_threads() -> bool:
    with contextlib.suppress(OSError):  # Only Linux lists them.
        for thread in Path("/proc/self/task").iterdir():
            with contextlib.suppress(OSError):  # It has just ended.
                if (thread / "comm").read_text("latin-1").startswith(_GRPC_THREADS):
                    return True
    return False


def _before_fork() -> None:
    global _may_be_running
    if _may_be_running and not _users:
        _may_be_running = False
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while _grpc_has_threads() and time.monotonic() < deadline:
            time.sleep(0.001)


def _after_fork_in_child() -> None:
    global _forked_while_in_use
    _forked_while_in_use |= bool(_users)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
