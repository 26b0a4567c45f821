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

_STREAM = "/xworld.v1.Environment/Stream"
_DETAILS = "grpc-status-details-bin"
_LENGTH_BYTES = 4
_MAX_REQUEST_MEBIBYTES = 1900
_MAX_REQUEST_BYTES = _MAX_REQUEST_MEBIBYTES << 20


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
        self._responses: Any = call(requests, metadata=endpoint.metadata)
        # gRPC's thread that sends the requests ends only when they do.
        self._end_requests = weakref.finalize(self, self._outbox.put, None)
        self._inbox: queue.SimpleQueue[bytes | LineError] | None = None

    def read_ahead(self) -> None:
        """From now on responses travel while the caller is busy. That adds a little delay."""
        if self._inbox is None:
            self._inbox = queue.SimpleQueue()
            arguments = (self._responses, self._inbox)
            threading.Thread(target=_read_all, args=arguments, daemon=True).start()

    def send(self, request: bytes) -> None:
        self._outbox.put(request)

    def receive(self) -> bytes:
        response = _read(self._responses) if self._inbox is None else self._inbox.get()
        if isinstance(response, LineError):
            raise response
        return response

    def close(self) -> None:
        self._responses.cancel()
        self._end_requests()
        self._channel.close()


def _read(responses: Iterator[bytes]) -> bytes | LineError:
    try:
        return next(responses)
    except (grpc.RpcError, StopIteration) as error:
        if not isinstance(error, grpc.Call):
            return LineError("it hung up")
        cause = str(error.details())
        trailers: Any = dict(error.trailing_metadata() or ())
        if pb.Refusal.FromString(trailers.get(_DETAILS, b"")).no_free_stream:
            return NoFreeStreamError(cause, error.code())
        if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
            return TooLargeError(f"{cause}; see the server's --max-request")
        return LineError(cause, error.code())


def _read_all(responses: Iterator[bytes], inbox: "queue.SimpleQueue[bytes | LineError]") -> None:
    response: bytes | LineError = b""
    while not isinstance(response, LineError):
        inbox.put(response := _read(responses))


class Shortcut:
    """A private server's plain socket; see rpc/transport/shortcut.h."""

    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(None)
        self._close = weakref.finalize(self, self._socket.close)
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

    def receive(self) -> bytes:
        try:
            if rest := self._unsent.popleft():
                if len(rest) > _MAX_REQUEST_BYTES:
                    raise TooLargeError(f"the request is over {_MAX_REQUEST_MEBIBYTES} MiB")
                self._socket.sendall(rest, socket.MSG_NOSIGNAL)
            return self._read(int.from_bytes(self._read(_LENGTH_BYTES), "little"))
        except OSError as error:
            if error.errno is None:  # A signal's handler raised it.
                raise
            raise LineError(str(error)) from None

    def close(self) -> None:
        self._close()

    def _read(self, size: int) -> bytes:
        data = self._socket.recv(size, socket.MSG_WAITALL) if size else b""
        while len(data) < size:
            if not (more := self._socket.recv(size - len(data), socket.MSG_WAITALL)):
                raise LineError("it hung up")
            data += more
        return data
