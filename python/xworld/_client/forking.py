"""Keeps gRPC and `os.fork` apart: gRPC's threads and locks do not survive a fork."""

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
    threads = Path("/proc/self/task")
    if not threads.is_dir():  # Only Linux lists them.
        return False
    # A listing stops short at a thread that has just ended, so it counts only if it is whole.
    try:
        names = [(thread / "comm").read_text("latin-1") for thread in threads.iterdir()]
    except OSError:
        return True
    whole = len(names) >= threads.stat().st_nlink - 2
    return not whole or any(name.startswith(_GRPC_THREADS) for name in names)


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
