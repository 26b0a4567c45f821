"""Holds one batch on a server, and sees that each call on it happens exactly once."""

import contextlib

from xworld import _messages as pb
from xworld._client.connection import Connection
from xworld._client.lease import keep_renewing
from xworld._client.recording import Inbox
from xworld._client.shared import Columns
from xworld._client.tensors import Decoder
from xworld._client.wire import Reply
from xworld._errors import RequestError, ServerError, XWorldError, warn

_MAX_IN_FLIGHT = 2
_LARGE_BATCH = 256  # From here on, replays are written while the server works on the next call.


class Session:
    def __init__(self, connection: Connection, create: pb.CreateRequest) -> None:
        self.connection = connection
        server = connection.server
        create.shared_memory = connection.owns_server
        try:
            created = connection.call(pb.Request(create=create)).created
            self.decoder = Decoder(created, server.shared_memory if server else None)
        except BaseException:
            connection.close()
            raise
        self.spec = created.spec
        self.inbox = Inbox()
        self.progress: list[pb.Progress] | None = None  # Of a list, while one is played.
        self.draining = False
        self.closed = False
        self._id = created.batch
        self._size = created.spec.num_envs
        self._stop_renewing = None if server else keep_renewing(connection.endpoint, created)
        self._steps_owed = 0  # Sent with send_step, and not yet asked for.
        self._held: Reply | None = None  # One of those, whose delivery was interrupted.
        self._unanswered: object = None  # The step that lost the server, which may be tried again.

    def __del__(self) -> None:
        if stop := getattr(self, "_stop_renewing", None):
            stop.set()

    def call(self, request: pb.Request) -> Reply:
        if self._steps_owed:
            raise RequestError("a step is in flight; call recv() first")
        self._drop_pending()
        self._send(request)
        return self._receive()

    def step(self, actions: bytes, games: list[int] | None) -> tuple[Columns, Columns]:
        request = self._step_request(actions)
        if games is not None:
            request.step.games.CopyFrom(pb.Games(indices=games))
        try:
            if (actions, games) == self._unanswered and self.connection.pending:
                reply = self._receive()
            else:
                reply = self.call(request)
        except ServerError:
            if request.step.sequence:  # It was sent.
                self._unanswered = (actions, games) if self.connection.pending else None
            raise
        return self._step_results(reply, self._size if games is None else len(games))

    def send_step(self, actions: bytes) -> None:
        request = self._step_request(actions)
        if self._steps_owed >= _MAX_IN_FLIGHT:
            raise RequestError(f"{_MAX_IN_FLIGHT} steps are in flight already; call recv() first")
        if self._steps_owed == 0:
            self._drop_pending()
        try:
            self._send(request)
        finally:
            self._count_steps_owed()

    def receive_step(self) -> tuple[Columns, Columns]:
        self._check_usable()
        if self._steps_owed == 0:
            raise RequestError("no step is in flight; call send() first")
        last = self.connection.last_sequence
        try:
            self._held = self._held or self._receive()
            results = self._step_results(self._held, self._size)
            self._held = None
            return results
        except XWorldError:
            answered = len(self.connection.pending) < self._steps_owed
            if answered and self.connection.last_sequence == last:
                self._drop_pending()  # A step that was sent after a refused one is refused too.
            raise
        finally:
            self._count_steps_owed()

    def begin_closing(self) -> None:
        """Steps in flight are given up, and a server that is already lost is not waited for."""
        self._steps_owed = 0
        self.connection.closing = self._unanswered is not None

    def close(self, wait: bool) -> None:
        """Without `wait` a remote batch is left to its lease."""
        self.connection.closing = True
        try:
            if wait and not self.connection.owns_server:
                with contextlib.suppress(XWorldError):
                    self.call(pb.Request(close={}))
        finally:
            self.closed = True
            if self._stop_renewing is not None:
                self._stop_renewing.set()
            self.decoder.shared = None
            self.connection.close()

    def _count_steps_owed(self) -> None:
        self._steps_owed = len(self.connection.pending) + (self._held is not None)

    def _step_request(self, actions: bytes) -> pb.Request:
        request = pb.Request()
        request.step.actions = actions
        request.step.fetch_replays = self.inbox.open
        return request

    def _step_results(self, reply: Reply, rows: int) -> tuple[Columns, Columns]:
        if reply.response.results.draining and not self.draining:
            self.draining = True
            message = f"the server at {self.connection.address} is shutting down; save a checkpoint"
            warn(message)
        results = self.decoder.results(reply, rows)
        if self.inbox.arrived and self._size < _LARGE_BATCH:
            self.inbox.try_saving()
        return results, self.decoder.finals(reply, results)

    def _drop_pending(self) -> None:
        """Lets the calls finish that were interrupted, or whose results nobody will ask for."""
        self._check_usable()
        self.connection.give_up_unnumbered()
        while (count := len(self.connection.pending)) > 0:
            try:
                self._receive()
            except XWorldError:
                if len(self.connection.pending) == count:
                    raise

    def _send(self, request: pb.Request) -> None:
        self._check_usable()
        kind = str(request.WhichOneof("call"))
        if self.inbox.failed and kind == "step":
            self.inbox.save()
        call = getattr(request, kind)
        call.batch = self._id
        sequence = 0
        if hasattr(call, "sequence"):
            sequence = self.connection.last_sequence + 1 + len(self.connection.pending)
            call.sequence = sequence
        if self.decoder.shared and kind in {"step", "reset"}:
            call.shared_buffer = self.decoder.shared.choose(
                bool(self.connection.pending or self._held)
            )
        self.connection.send(request, sequence)
        if self.inbox.arrived:
            self.inbox.try_saving()

    def _receive(self) -> Reply:
        self._check_usable()
        reply = self.connection.receive()
        self._unanswered = None
        if self.inbox.open:
            self.inbox.take_from(reply.response)
        if self.progress is not None and reply.response.results.HasField("progress"):
            self.progress.append(reply.response.results.progress)
        return reply

    def _check_usable(self) -> None:
        if self.closed:
            raise RequestError("the env is closed")
