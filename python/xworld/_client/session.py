"""Holds one batch on a server, and sees that each call on it happens exactly once."""

import contextlib
import copy
import enum
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client.connection import Connection
from xworld._client.lease import keep_renewing
from xworld._client.recording import Inbox
from xworld._client.shared import Columns
from xworld._client.streams import LineError, Shortcut
from xworld._client.tensors import Decoder
from xworld._client.wire import Reply
from xworld._errors import RequestError, ServerError, XWorldError, warn

Played: TypeAlias = tuple[Columns, Columns, list[pb.EpisodeRecord] | None]
"""The results, the last of the episodes that SAME_STEP replaced, and a rollout's records."""

_MAX_IN_FLIGHT = 2
_LARGE_BATCH = 256  # From this size on, replays are written while the server plays the next call.


class _State(enum.Enum):
    READY = enum.auto()  # Nobody will ask for the results of any pending calls.
    AHEAD = enum.auto()  # Steps or rollouts were sent ahead, and receive() gives their results.
    LOST = enum.auto()  # A step or a rollout lost the server. Repeating it gets its results.
    CLOSED = enum.auto()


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
        self.max_request_bytes = created.max_request_bytes
        self.inbox = Inbox()
        self.progress: list[pb.Progress] | None = None  # It gathers while a list is played.
        self.draining = False
        self._id = created.batch
        self._size = created.spec.num_envs
        self._has_finals = created.spec.autoreset == pb.SAME_STEP
        self._stop_renewing = (
            None if server else keep_renewing(connection.endpoint, self._id, created.lease_seconds)
        )
        self._state = _State.READY
        self._held: Reply | None = None  # When AHEAD, this reply's delivery was interrupted.
        self._lost_call: object = None  # When LOST, this is what the call was asked to do.
        # The server is known to hold these agents, so they need not be sent again.
        self._adviser: pb.Agent | None = None
        self._driver: pb.Agent | None = None

    def __del__(self) -> None:
        if stop := getattr(self, "_stop_renewing", None):
            stop.set()

    @property
    def closed(self) -> bool:
        return self._state is _State.CLOSED

    @property
    def last_sent(self) -> int:
        """The number of the last call that may have changed the batch."""
        return self.connection.last_sequence + len(self.connection.pending)

    def call(self, request: pb.Request) -> Reply:
        if self._state is not _State.READY or self.connection.pending:
            if self._steps_owed():
                raise RequestError("a step is in flight; call recv() first")
            self._drop_pending()
        self._send(request)
        return self._receive()

    def step(self, actions: bytes, games: list[int] | None, peek: bool = False) -> Played:
        request = self._step_request(actions)
        if games is not None:
            request.step.games.SetInParent()
            request.step.games.indices.extend(games)
        reply = self._play(request, (actions, games))
        return self._played(reply, self._size if games is None else len(games), peek)

    def rollout(self, rollout: pb.RolloutRequest) -> Played:
        return self._played(self._play(pb.Request(rollout=rollout), rollout), self._size)

    def send_step(self, actions: bytes) -> None:
        self._send_ahead(self._step_request(actions))

    def send_rollout(self, rollout: pb.RolloutRequest) -> None:
        self.connection.reads_ahead = True
        self._send_ahead(pb.Request(rollout=rollout))

    def receive(self) -> Played:
        self._check_usable()
        if (owed := self._steps_owed()) == 0:
            raise RequestError("no step is in flight; call send() first")
        last = self.connection.last_sequence
        try:
            self._held = self._held or self._receive()
            played = self._played(self._held, self._size)
            self._held = None
            return played
        except XWorldError:
            answered = len(self.connection.pending) < owed
            if answered and self.connection.last_sequence == last:
                self._drop_pending()  # A step that was sent after a refused one is refused too.
            raise

    def advise(self, agent: pb.Agent) -> bytes:
        last, self._adviser = self._adviser, None
        advise = pb.AdviseRequest(agent=None if agent == last else agent)
        try:
            actions = self.call(pb.Request(advise=advise)).response.advice.actions
        except RequestError:
            if self._state is _State.READY:
                self.connection.check_not_older()
            raise
        self._adviser = agent
        return actions

    def save_in_fork(self, request: pb.Request) -> Reply:
        """Asks the parent's private server for a checkpoint, on a line of this process's own."""
        save = request.save_checkpoint
        save.batch, save.last_sequence = self._id, self.last_sent
        assert self.connection.server is not None
        with contextlib.closing(Shortcut(self.connection.server.shortcut)) as line:
            try:
                line.send(request.SerializeToString())
                reply = line.receive()
                cause = reply.response.refusal.message
            except LineError:
                cause = "it has been closed"
        if cause:
            raise RequestError(f"a forked process cannot copy its parent's env any more: {cause}")
        return reply

    def begin_closing(self) -> None:
        """Steps in flight are given up, and a server that is already lost is not waited for."""
        self.connection.closing = self._state is _State.LOST
        self._enter(_State.READY)

    def close(self, wait: bool) -> None:
        """Without `wait` a remote batch is left to its lease."""
        self.connection.closing = True
        try:
            if wait and not self.connection.owns_server:
                with contextlib.suppress(XWorldError):
                    self.call(pb.Request(close={}))
        finally:
            self._enter(_State.CLOSED)
            if self._stop_renewing is not None:
                self._stop_renewing.set()
            self.decoder.shared = None
            self.connection.close()

    def _enter(self, state: _State) -> None:
        if not self.closed:  # A signal handler may have closed it in the middle of a call.
            self._state = state

    def _steps_owed(self) -> int:
        if self._state is not _State.AHEAD:
            return 0
        return len(self.connection.pending) + (self._held is not None)

    def _step_request(self, actions: bytes) -> pb.Request:
        request = pb.Request()
        request.step.actions = actions
        if self.inbox.open:
            request.step.fetch_replays = True
        return request

    def _play(self, request: pb.Request, what: object) -> Reply:
        """If `what` lost the server when it was last asked for, this waits for that call."""
        try:
            if self._state is _State.LOST and what == self._lost_call and self.connection.pending:
                reply = self._receive()
                self._enter(_State.READY)
                return reply
            return self.call(request)
        except ServerError:
            sent = request.step.sequence or request.rollout.sequence
            if sent and self.connection.pending:
                self._lost_call = what
                self._enter(_State.LOST)
            raise

    def _send_ahead(self, request: pb.Request) -> None:
        if (owed := self._steps_owed()) >= _MAX_IN_FLIGHT:
            raise RequestError(f"{_MAX_IN_FLIGHT} steps are in flight already; call recv() first")
        if owed == 0:
            self._drop_pending()
            self._enter(_State.AHEAD)
        self._send(request)

    def _played(self, reply: Reply, rows: int, peek: bool = False) -> Played:
        sent = reply.response.results
        if sent.draining and not self.draining:
            self.draining = True
            warn(f"the server at {self.connection.address} is shutting down; save a checkpoint")
        if sent.rollout_steps:
            results, episodes = self.decoder.rollout(reply), list(sent.progress.ended)
        else:
            results, episodes = self.decoder.results(reply, rows, peek), None
        if self.inbox.arrived and (self._size < _LARGE_BATCH or sent.rollout_steps):
            self.inbox.try_saving()
        return results, self.decoder.finals(reply, results) if self._has_finals else {}, episodes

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
        self._enter(_State.READY)

    def _send(self, request: pb.Request) -> None:
        self._check_usable()
        kind = str(request.WhichOneof("call"))
        if self.inbox.failed and kind in {"step", "rollout"}:
            self.inbox.save()
        call = getattr(request, kind)
        call.batch = self._id
        sequence = 0
        if hasattr(call, "sequence"):
            sequence = self.last_sent + 1
            call.sequence = sequence
        if self.decoder.shared and kind in {"step", "reset", "observe"}:
            call.shared_buffer = self.decoder.shared.choose(
                bool(self.connection.pending or self._held)
            )
        driver = self._driver
        if kind == "rollout":
            last, self._driver, driver = driver, None, copy.copy(call.agent)
            if driver == last:
                call.ClearField("agent")
        self.connection.send(request, sequence)
        self._driver = driver
        if self.inbox.arrived:
            self.inbox.try_saving()

    def _receive(self) -> Reply:
        self._check_usable()
        driver, self._driver = self._driver, None  # A refused call may have brought the agent.
        reply = self.connection.receive()
        self._driver = driver
        if self.inbox.open:
            self.inbox.take_from(reply.response)
        if self.progress is not None and reply.response.results.HasField("progress"):
            self.progress.append(reply.response.results.progress)
        return reply

    def _check_usable(self) -> None:
        if self._state is _State.CLOSED:
            raise RequestError("the env is closed")
