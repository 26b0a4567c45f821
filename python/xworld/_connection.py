"""The stream to a server."""

import collections
import os
import queue
import weakref
from collections.abc import Iterator
from typing import Any

import grpc

from xworld import _messages as pb
from xworld._private_server import PrivateServer
from xworld.errors import RequestError, ServerError, XWorldError

_STREAM = "/xworld.v1.Environment/Stream"
_LOCAL_PREFIXES = ("unix:", "127.", "localhost:", "[::1]", "0.0.0.0:")
_CALLERS_FAULTS = {
    code.value[0]
    for code in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.FAILED_PRECONDITION)
}

# gRPC's threads and locks do not survive a fork while it is in use.
_open_connections: "weakref.WeakSet[Connection]" = weakref.WeakSet()
_forked_while_in_use = False


def _after_fork() -> None:
    global _forked_while_in_use
    _forked_while_in_use |= bool(_open_connections)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _check_not_forked() -> None:
    if _forked_while_in_use:
        raise XWorldError(
            "this process was forked while an XWorld env was open, and gRPC cannot work then. "
            'Start workers with the "spawn" or "forkserver" method, or close the envs first. One '
            "vector env with many games is much faster than many processes"
        )


class Connection:
    """Sends requests and receives their responses in order.

    A request stays pending until its response has been returned. If a wait is interrupted, a new
    stream sends the pending requests again, which their sequence numbers make
    safe.
    """

    def __init__(self, address: str | None, threads: int | None) -> None:
        _check_not_forked()
        if address is not None and threads is not None:
            raise RequestError("threads= is for a private server; give a running one --threads")
        if address is not None and (
            not isinstance(address, str) or not address or "://" in address
        ):
            raise RequestError(f'address must be like "host:7424", not {address!r}')
        self.server = PrivateServer(threads) if address is None else None
        self.address = self.server.address if self.server else str(address)
        self.pending: collections.deque[tuple[bytes, int]] = collections.deque()
        self.last_sequence = 0  # Of the calls that the server has carried out.
        self._channel = grpc.insecure_channel(
            self.address,
            options=[
                ("grpc.max_receive_message_length", -1),
                ("grpc.enable_http_proxy", int(not self.address.startswith(_LOCAL_PREFIXES))),
                ("grpc.use_local_subchannel_pool", 1),
                # Despite its name, this is how long an attempt to connect may take.
                ("grpc.min_reconnect_backoff_ms", 5000),
                ("grpc.keepalive_time_ms", 30_000),
                ("grpc.http2.max_pings_without_data", 0),
            ],
        )
        self._stream: _Stream | None = None
        _open_connections.add(self)

    def send(self, request: pb.Request, sequence: int = 0) -> None:
        data = request.SerializeToString()
        stream = self._take_stream()
        self.pending.append((data, sequence))
        stream.outbox.put(data)
        self._stream = stream

    def receive(self) -> pb.Response:
        """The response to the oldest pending request. A refusal is raised."""
        stream = self._take_stream()
        try:
            response = pb.Response.FromString(next(stream.responses))
        except (grpc.RpcError, StopIteration) as error:
            stream.close()
            raise ServerError(self._explain(error)) from None
        except BaseException:
            stream.close()
            self._stream = self._take_stream()  # Without a stream the batch's lease would run.
            raise
        refused = response.HasField("refusal")
        if not refused:
            self.last_sequence = max(self.last_sequence, self.pending[0][1])
        self.pending.popleft()
        self._stream = stream
        if refused:
            refusal = response.refusal
            if refusal.code in _CALLERS_FAULTS:
                raise RequestError(refusal.message)
            raise ServerError(f"{self.address}: {refusal.message}")
        return response

    def close(self) -> None:
        if _forked_while_in_use:  # All of this is the parent's.
            return
        if self._stream is not None:
            self._stream.close()
        self._channel.close()
        if self.server is not None:
            self.server.stop()
        _open_connections.discard(self)

    def _take_stream(self) -> "_Stream":
        """The caller puts it back once it agrees with `pending` again, so an interrupt drops it."""
        _check_not_forked()
        stream, self._stream = self._stream, None
        if stream is None:
            stream = _Stream(self._channel)
            for data, _ in self.pending:
                stream.outbox.put(data)
        return stream

    def _explain(self, error: Exception) -> str:
        if self.server is not None and (end := self.server.why_gone()):
            return f"the private server at {self.address} {end}"
        if not isinstance(error, grpc.Call):
            return f"the server at {self.address} hung up"
        if error.code() == grpc.StatusCode.UNIMPLEMENTED:
            return f"{self.address} is not an XWorld server"
        return f"no answer from an XWorld server at {self.address}: {error.details()}"


class _Stream:
    def __init__(self, channel: grpc.Channel) -> None:
        self.outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        requests: Iterator[Any] = iter(self.outbox.get, None)
        self.responses: Any = channel.stream_stream(_STREAM)(requests)
        # gRPC's thread that sends the requests ends only when they do.
        self._end_requests = weakref.finalize(self, self.outbox.put, None)

    def close(self) -> None:
        self.responses.cancel()
        self._end_requests()
