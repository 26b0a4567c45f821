"""The server's short calls that touch no batch: comparing reports, and playing replays again."""

import contextlib

from xworld import _messages as pb
from xworld._client.connection import Connection
from xworld._endpoint import ServerOptions


def call(options: ServerOptions, request: pb.Request) -> pb.Response:
    # No connection is left open, so the process can still fork.
    with contextlib.closing(Connection(options, kept_server=True)) as connection:
        return connection.call(request)
