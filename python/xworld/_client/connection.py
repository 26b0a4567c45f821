"""The stream to a server, which mends itself."""

import collections
import logging
import os
import time

import grpc

from xworld import _messages as pb
from xworld._client.endpoint import Endpoint, nothing_listens
from xworld._client.forking import add_grpc_user, forked_while_grpc_was_in_use, remove_grpc_user
from xworld._client.private_server import PrivateServer, kept_private_server
from xworld._client.streams import GrpcStream, LineError, NoFreeStreamError, Shortcut, TooLargeError
from xworld._client.wire import Reply
from xworld._endpoint import ServerOptions
from xworld._errors import RequestError, ServerError, XWorldError

_PROTOCOL_VERSION = 1  # base/version.h has the same.
_CALLERS_FAULTS = {
    code.value[0]
    for code in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.FAILED_PRECONDITION)
}
# After these codes, the same request might get through on a new line.
_MAY_PASS = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
}

# These are in seconds. rpc/client/connection.cc has the same times.
_PATIENCE = 600
_PATIENCE_WHEN_REFUSED = 3
_PATIENCE_AT_FIRST_AND_LAST = 0.5
_FIRST_PAUSE = 0.002
_LONGEST_PAUSE = 2
# On a slow line a ping's answer waits behind the data, and gRPC takes no notice that data is
# arriving. So when a line fails after this long, the next one gets four times as long.
_PING_TIMEOUT = 20
_LONGEST_PING_TIMEOUT = 3600

_SMALL_REQUEST_BYTES = 1 << 20  # Every server takes a request of this size.


class Connection:
    """Sends requests and receives their responses in order.

    A request stays pending until its response has been returned. If the line drops or a wait is
    interrupted, a new stream sends the pending requests again, which their sequence numbers make
    safe. One without a number is given up instead when its caller stops waiting.
    """

    def __init__(self, options: ServerOptions, kept_server: bool = False) -> None:
        """Without an address it starts a private server, or uses the one that the process keeps."""
        self._pid = os.getpid()
        self.owns_server = options.address is None and not kept_server
        self.server = None
        if options.address is None:
            self.server = kept_private_server() if kept_server else PrivateServer(options.threads)
        self._check_not_forked()
        self.address = self.server.address if self.server else str(options.address)
        self.endpoint = Endpoint(self.address, options)
        self.pending: collections.deque[tuple[bytes, int]] = collections.deque()
        self.last_sequence = 0  # This numbers the last call that the server has carried out.
        self.closing = False  # A lost server is then not waited for.
        self.reads_ahead = False  # See GrpcStream.
        self._closed = False
        self._patience = options.reconnect_seconds
        self._answered = False  # Until it has, the address may be wrong, so it is not awaited.
        self._stream: GrpcStream | Shortcut | None = None
        if self.server is None:
            add_grpc_user(self)

    def send(self, request: pb.Request, sequence: int = 0) -> None:
        data = request.SerializeToString()
        stream = self._take_stream()
        self.pending.append((data, sequence))
        stream.send(data)
        self._stream = stream

    def receive(self) -> Reply:
        """Returns the response to the oldest pending request. A refusal is raised."""
        stream, reply = self._await_reply()
        self._answered = True
        refused = reply.response.HasField("refusal")
        # INTERNAL is the one failure after which the games may have moved.
        if not refused or reply.response.refusal.code == grpc.StatusCode.INTERNAL.value[0]:
            self.last_sequence = max(self.last_sequence, self.pending[0][1])
        self.pending.popleft()
        self._stream = stream
        if refused:
            refusal = reply.response.refusal
            if refusal.code in _CALLERS_FAULTS:
                raise RequestError(refusal.message)
            raise ServerError(f"{self.address}: {refusal.message}")
        return reply

    def call(self, request: pb.Request) -> pb.Response:
        """Makes a call that has no sequence number or tensors. No other may be pending."""
        self.send(request)
        return self.receive().response

    def check_not_older(self) -> None:
        """Explains a refusal, if it is because the server lacks what this client sends."""
        status = self.call(pb.Request(status={})).status
        if status.protocol_version < _PROTOCOL_VERSION:
            raise ServerError(
                f"the server at {self.address} (XWorld {status.version}) is older than this "
                "client; upgrade the server"
            ) from None

    def give_up_unnumbered(self) -> None:
        """A call without a sequence number changes nothing, and is only ever pending alone."""
        if self.pending and not self.pending[0][1]:
            if self._stream is not None:
                self._take_stream().close()
            self.pending.popleft()

    def close(self) -> None:
        if os.getpid() != self._pid:  # All of this is the parent's.
            return
        self._closed = True
        if self._stream is not None:
            self._stream.close()
        if self.server is not None and self.owns_server:
            self.server.stop()
        remove_grpc_user(self)

    def _check_not_forked(self) -> None:
        if os.getpid() != self._pid:
            raise XWorldError(
                "this env belongs to the process that this one was forked from. Make envs inside "
                "the workers. One vector env with many games is much faster than many processes"
            )
        if forked_while_grpc_was_in_use() and self.server is None:
            raise XWorldError(
                "this process was forked while an env with an address was open, and gRPC cannot "
                'work then. Start workers with "spawn" or "forkserver", or close the envs first'
            )

    def _await_reply(self) -> tuple[GrpcStream | Shortcut, Reply]:
        lost = None if self._answered else time.monotonic()
        pause, ping_timeout = _FIRST_PAUSE, _PING_TIMEOUT
        while True:
            stream, sent = self._take_stream(ping_timeout), time.monotonic()
            try:
                return stream, stream.receive()
            except LineError as error:
                failure = error
            except BaseException:
                stream.close()
                self.give_up_unnumbered()
                self._stream = self._take_stream()  # Without a stream the batch's lease would run.
                raise
            stream.close()
            if time.monotonic() - sent >= ping_timeout:
                ping_timeout = min(4 * ping_timeout, _LONGEST_PING_TIMEOUT)
            if lost is None:
                lost = time.monotonic()
                logging.getLogger("xworld").info("lost %s; reconnecting", self.address)
            self._raise_if_hopeless(failure, time.monotonic() - lost)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _take_stream(self, ping_timeout: float = _PING_TIMEOUT) -> GrpcStream | Shortcut:
        """The caller puts it back once it agrees with `pending` again, so an interrupt drops it."""
        self._check_not_forked()
        stream, self._stream = self._stream, None
        if stream is None:
            stream = (
                Shortcut(self.server.shortcut)
                if self.server
                else GrpcStream(self.endpoint, ping_timeout)
            )
            for data, _ in self.pending:
                stream.send(data)
        if self.reads_ahead and isinstance(stream, GrpcStream):
            stream.read_ahead()
        return stream

    def _raise_if_hopeless(self, error: LineError, waited: float) -> None:
        code, cause = error.code, str(error)
        if self._closed:
            raise ServerError("the env was closed during the call")
        if self.server is not None and (end := self.server.why_gone()):
            raise ServerError(f"the private server at {self.address} {end}")
        if code == grpc.StatusCode.UNIMPLEMENTED:
            raise ServerError(f"{self.address} is not an XWorld server")
        too_large = isinstance(error, TooLargeError)
        if too_large and all(len(data) <= _SMALL_REQUEST_BYTES for data, _ in self.pending):
            too_large, code = False, grpc.StatusCode.UNAVAILABLE  # Others have filled its buffers.
        if too_large:
            self.pending.popleft()
        elif (
            isinstance(error, NoFreeStreamError)
            and self._answered
            and waited < _PATIENCE_WHEN_REFUSED
        ):
            return  # A full server may not have noticed yet that the last line has gone.
        if too_large or code not in _MAY_PASS:
            raise ServerError(f"{self.address}: {cause}")
        patience = self._patience
        if self.closing or not self._answered:
            patience = _PATIENCE_AT_FIRST_AND_LAST
        elif patience is None:
            refused = waited >= _PATIENCE_WHEN_REFUSED and (
                self.server or nothing_listens(self.address)
            )
            patience = 0 if refused else _PATIENCE
        if waited < patience:
            return
        if self.server is not None:
            raise ServerError(f"no answer from the private server at {self.address}: {cause}")
        tls = self.endpoint.has_tls
        raise ServerError(
            f"no answer from an XWorld server at {self.address}. Is `xworld serve` listening "
            f"there, {'with a TLS certificate that you trust' if tls else 'without TLS'}? "
            f"The cause: {cause}"
        )
