"""The server's calls that touch no batch: statistics, reports and replays."""

import contextlib

from xworld import _messages as pb
from xworld._client.connection import Connection
from xworld._client.endpoint import ServerOptions
from xworld._errors import ServerError


def call(options: ServerOptions, request: pb.Request, known_to_answer: bool = False) -> pb.Response:
    # No connection is left open, so the process can still fork.
    connection = Connection(options, kept_server=True, known_to_answer=known_to_answer)
    with contextlib.closing(connection):
        return connection.call(request)


def call_after_play(options: ServerOptions, request: pb.Request) -> pb.Response:
    """Results depend on the call, so it waits for a lost server, and then tries its own."""
    try:
        return call(options, request, known_to_answer=True)
    except ServerError:
        with contextlib.suppress(ServerError):
            return call(ServerOptions(), request)
        raise
