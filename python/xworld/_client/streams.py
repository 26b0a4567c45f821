"""How a line fails, and the plain line to a private server. A line survives no failure."""

import collections
import contextlib
import socket
import weakref

import grpc

from xworld._client.wire import Reply, ReplyReader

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
