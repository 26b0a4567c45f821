"""The server's calls that touch no batch: statistics, reports and replays."""

import contextlib
import dataclasses
import os
import threading

from xworld import _messages as pb
from xworld._connection import Connection
from xworld._endpoint import ServerOptions
from xworld._private_server import PrivateServer
from xworld.errors import ServerError

_lock = threading.Lock()
_servers: dict[int, PrivateServer] = {}  # By the process that owns it.


def or_shared_server(options: ServerOptions) -> ServerOptions:
    """Without an address, a private server that this process starts once and keeps."""
    if options.address is not None:
        return options
    with _lock:
        server = _servers.get(os.getpid())
        if server is None or server.process.poll() is not None:
            server = _servers[os.getpid()] = PrivateServer(threads=None)
    return dataclasses.replace(options, address=server.address, threads=None)


def call(options: ServerOptions, request: pb.Request) -> pb.Response:
    # No connection is left open, so the process can still fork.
    with contextlib.closing(Connection(or_shared_server(options))) as connection:
        return connection.call(request)


def call_after_play(options: ServerOptions, request: pb.Request) -> pb.Response:
    """Results depend on the call, so it waits for a lost server, and then tries its own."""
    try:
        with contextlib.closing(Connection(or_shared_server(options))) as connection:
            connection.answered = True
            return connection.call(request)
    except ServerError:
        with contextlib.suppress(ServerError):
            return call(ServerOptions(), request)
        raise
