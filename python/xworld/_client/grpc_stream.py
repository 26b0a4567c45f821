"""The gRPC stream to a server at an address.

It drives the call of gRPC's core itself, as grpcio's own blocking calls do. grpcio's streams pass
each request and each response through a thread, which takes longer than all the rest of a step.
"""

import collections
import enum
import os
import queue
import threading
import weakref
from typing import Any

import grpc
from grpc._cython import cygrpc  # type: ignore[attr-defined]

from xworld import _messages as pb
from xworld._client.endpoint import Endpoint
from xworld._client.streams import LineError, NoFreeStreamError, TooLargeError
from xworld._client.wire import Reply, ReplyReader

_STREAM = b"/xworld.v1.Environment/Stream"
_DETAILS = "grpc-status-details-bin"
_CODES = {code.value[0]: code for code in grpc.StatusCode}

# glibc returns freed memory to the system unless it has seen a larger block freed. gRPC allocates
# each message anew, and faulting its pages in again would take as long as playing the games.
bytes(30 << 20)


class _Event(enum.Enum):
    OPENED = enum.auto()
    ANSWERED = enum.auto()
    SENT = enum.auto()
    RECEIVED = enum.auto()
    ENDED = enum.auto()


class GrpcStream:
    def __init__(self, endpoint: Endpoint, ping_timeout: float) -> None:
        # A channel that has failed would wait out a backoff of its own before it connected again.
        self._call = _Call(endpoint.open(ping_timeout), endpoint.metadata)
        self.close = weakref.finalize(self, self._call.close)
        self.close.atexit = False
        self.send = self._call.send
        self._inbox: queue.SimpleQueue[Reply | Exception] | None = None

    def read_ahead(self) -> None:
        """From now on responses travel while the caller is busy. That adds a little delay."""
        if self._inbox is None:
            self._inbox = queue.SimpleQueue()
            threading.Thread(target=_read_all, args=(self._call, self._inbox), daemon=True).start()

    def receive(self) -> Reply:
        reply = self._call.receive() if self._inbox is None else self._inbox.get()
        if isinstance(reply, Exception):
            raise reply
        return reply


def _read_all(call: "_Call", inbox: "queue.SimpleQueue[Reply | Exception]") -> None:
    try:
        while True:
            inbox.put(call.receive())
    except (LineError, MemoryError) as error:
        inbox.put(error)


class _Call:
    """One thread may send while another receives, and any may close it."""

    def __init__(self, channel: Any, metadata: tuple[tuple[str, str], ...]) -> None:
        self._channel = channel
        self._pid = os.getpid()
        self._status = cygrpc.ReceiveStatusOnClientOperation(0)
        first = {
            _Event.OPENED: cygrpc.SendInitialMetadataOperation(
                (*metadata, ("xworld-detach", "1")), 0
            ),
            _Event.ANSWERED: cygrpc.ReceiveInitialMetadataOperation(0),
            _Event.ENDED: self._status,
        }
        batches = [((operation,), event) for event, operation in first.items()]
        self._core = channel._channel.segregated_call(0, _STREAM, None, None, (), None, batches)
        self._due = set(first)
        self._unsent: collections.deque[bytes] = (
            collections.deque()
        )  # The core takes one at a time.
        self._sending = threading.RLock()
        self._waiting = threading.Lock()  # Its holder takes the core's events.
        self._closed = False
        self._reader = ReplyReader()

    def send(self, request: bytes) -> None:
        self._unsent.append(request)
        self._send_next()

    def receive(self) -> Reply:
        try:
            with self._waiting:
                return self._reader.read(self._read(), self._read_into)
        finally:
            if self._closed:
                self.close()

    def close(self) -> None:
        """If a thread is receiving, that one finishes the closing."""
        if os.getpid() != self._pid:
            return
        with self._sending:
            self._closed = True
            self._core.cancel(cygrpc.StatusCode.cancelled, "the stream is closed")
        if self._waiting.acquire(blocking=False):
            try:
                while self._due:
                    self._take_event()
                self._channel.close()
                self._reader = ReplyReader()
            finally:
                self._waiting.release()

    def _start(self, operation: Any, event: _Event) -> bool:
        with self._sending:
            if self._closed or _Event.ENDED not in self._due:
                return False
            started: bool = self._core.operate((operation,), event)
            if started:
                self._due.add(event)
            return started

    def _send_next(self) -> None:
        with self._sending:
            if self._unsent and _Event.SENT not in self._due:
                self._start(cygrpc.SendMessageOperation(self._unsent.popleft(), 0), _Event.SENT)

    def _take_event(self) -> None:
        try:
            event = self._core.next_event().tag
            with self._sending:
                self._due.remove(event)
        except BaseException:
            self._due.clear()  # An interrupted wait has freed the call, and nothing more will come.
            raise
        if event is _Event.SENT:
            self._send_next()

    def _read(self) -> bytes:
        operation = cygrpc.ReceiveMessageOperation(0)
        if self._start(operation, _Event.RECEIVED):
            while _Event.RECEIVED in self._due:
                self._take_event()
            if (message := operation.message()) is not None:
                return bytes(message)
        while _Event.ENDED in self._due:
            self._take_event()
        raise self._failure()

    def _read_into(self, buffer: memoryview) -> int:
        piece = self._read()
        buffer[: len(piece)] = piece
        return len(piece)

    def _failure(self) -> LineError:
        code = _CODES.get(self._status.code(), grpc.StatusCode.UNKNOWN)
        if code == grpc.StatusCode.OK:
            return LineError("it hung up")
        cause = str(self._status.details())
        trailers = dict(self._status.trailing_metadata() or ())
        if pb.Refusal.FromString(trailers.get(_DETAILS, b"")).no_free_stream:
            return NoFreeStreamError(cause, code)
        if code == grpc.StatusCode.RESOURCE_EXHAUSTED:
            return TooLargeError(f"{cause}; see the server's --max-request")
        return LineError(cause, code)
