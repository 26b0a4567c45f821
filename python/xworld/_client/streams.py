"""Two ways to send requests and receive their responses in order. Neither survives a failure."""

import collections
import contextlib
import queue
import socket
import threading
import weakref
from collections.abc import Iterator
from typing import Any

import grpc

from xworld import _messages as pb
from xworld._client.endpoint import Endpoint
from xworld._client.wire import Reply, ReplyReader

_STREAM = "/xworld.v1.Environment/Stream"
_DETAILS = "grpc-status-details-bin"
_LENGTH_BYTES = 4
_MAX_REQUEST_MEBIBYTES = 1900
_MAX_REQUEST_BYTES = _MAX_REQUEST_MEBIBYTES << 20

# glibc returns freed memory to the system unless it has seen a larger block freed. gRPC allocates
# each message anew, and faulting its pages in again would take as long as playing the games.
bytes(30 << 20)


class LineError(Exception):
    def __init__(self, cause: str, code: grpc.StatusCode = grpc.StatusCode.UNAVAILABLE) -> None:
        super().__init__(cause)
        self.code = code


class TooLargeError(LineError):
    """The oldest request would end every new stream too."""


class NoFreeStreamError(LineError):
    """All the server's streams are taken."""


class GrpcStream:
    def __init__(self, endpoint: Endpoint, ping_timeout: float) -> None:
        # A channel that has failed would wait out a backoff of its own before it connected again.
        self._channel = endpoint.open(ping_timeout)
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        requests: Iterator[Any] = iter(self._outbox.get, None)
        call: Any = self._channel.stream_stream(_STREAM)
        self._responses: Any = call(requests, metadata=(*endpoint.metadata, ("xworld-detach", "1")))
        # gRPC's thread that sends the requests ends only when they do.
        self._end_requests = weakref.finalize(self, self._outbox.put, None)
        self._inbox: queue.SimpleQueue[Reply | Exception] | None = None
        self._reader = ReplyReader()

    def read_ahead(self) -> None:
        """From now on responses travel while the caller is busy. That adds a little delay."""
        if self._inbox is None:
            self._inbox = queue.SimpleQueue()
            arguments = (self._responses, self._reader, self._inbox)
            threading.Thread(target=_read_all, args=arguments, daemon=True).start()

    def send(self, request: bytes) -> None:
        self._outbox.put(request)

    def receive(self) -> Reply:
        if self._inbox is None:
            return _read_reply(self._responses, self._reader)
        if isinstance(reply := self._inbox.get(), Exception):
            raise reply
        return reply

    def close(self) -> None:
        self._responses.cancel()
        self._end_requests()
        self._channel.close()
        self._reader = ReplyReader()


def _read(responses: Iterator[bytes]) -> bytes:
    try:
        return next(responses)
    except (grpc.RpcError, StopIteration) as error:
        raise _as_line_error(error) from None


def _as_line_error(error: Exception) -> LineError:
    if not isinstance(error, grpc.Call):
        return LineError("it hung up")
    cause = str(error.details())
    trailers: Any = dict(error.trailing_metadata() or ())
    if pb.Refusal.FromString(trailers.get(_DETAILS, b"")).no_free_stream:
        return NoFreeStreamError(cause, error.code())
    if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return TooLargeError(f"{cause}; see the server's --max-request")
    return LineError(cause, error.code())


def _read_reply(responses: Iterator[bytes], reader: ReplyReader) -> Reply:
    first = _read(responses)
    if first[:1] != b"\0":
        return Reply(pb.Response.FromString(first), {})
    start = 1 + _LENGTH_BYTES
    end = start + int.from_bytes(first[1:start], "little")
    rest = memoryview(first)[end:]

    def read_into(buffer: memoryview) -> int:
        nonlocal rest
        rest = rest or memoryview(_read(responses))
        count = min(len(rest), len(buffer))
        buffer[:count], rest = rest[:count], rest[count:]
        return count

    return reader.read(first[start:end], read_into)


def _read_all(
    responses: Iterator[bytes], reader: ReplyReader, inbox: "queue.SimpleQueue[Reply | Exception]"
) -> None:
    try:
        while True:
            inbox.put(_read_reply(responses, reader))
    except Exception as error:
        inbox.put(error)


class Shortcut:
    """A private server's plain socket; see rpc/transport/shortcut.h."""

    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(None)
        self._close = weakref.finalize(self, self._socket.close)
        self._reader = ReplyReader()
        # For each request without a response yet: what the socket has not taken of it.
        self._unsent: collections.deque[memoryview] = collections.deque()
        with contextlib.suppress(OSError):  # receive() reports a failure, as it does with gRPC.
            self._socket.connect(path)

    def send(self, request: bytes) -> None:
        rest = memoryview(len(request).to_bytes(_LENGTH_BYTES, "little") + request)
        try:
            if not self._unsent and len(rest) <= _MAX_REQUEST_BYTES:
                self._socket.sendall(rest, socket.MSG_NOSIGNAL)
                rest = rest[:0]
            elif not any(self._unsent):
                # Waiting could deadlock, if the server were waiting to send an earlier response.
                rest = rest[self._socket.send(rest, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL) :]
        except OSError:
            pass  # receive() tries again, and reports it.
        self._unsent.append(rest)

    def receive(self) -> Reply:
        try:
            if rest := self._unsent.popleft():
                if len(rest) > _MAX_REQUEST_BYTES:
                    raise TooLargeError(f"the request is over {_MAX_REQUEST_MEBIBYTES} MiB")
                self._socket.sendall(rest, socket.MSG_NOSIGNAL)
            head = self._read(int.from_bytes(self._read(_LENGTH_BYTES), "little"))
            return self._reader.read(head, self._read_into)
        except OSError as error:
            if error.errno is None:  # A signal's handler raised it.
                raise
            raise LineError(str(error)) from None

    def close(self) -> None:
        self._close()
        self._reader = ReplyReader()

    def _read_into(self, buffer: memoryview) -> int:
        if count := self._socket.recv_into(buffer, 0, socket.MSG_WAITALL):
            return count
        raise LineError("it hung up")

    def _read(self, size: int) -> bytes:
        data = self._socket.recv(size, socket.MSG_WAITALL) if size else b""
        while len(data) < size:
            if not (more := self._socket.recv(size - len(data), socket.MSG_WAITALL)):
                raise LineError("it hung up")
            data += more
        return data
