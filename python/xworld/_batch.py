"""A batch on a server, in NumPy's terms. The env classes put their libraries' faces on this."""

import collections
import contextlib
import operator
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, SupportsIndex, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from xworld import _files
from xworld import _messages as pb
from xworld._config import ConfigLike, config_texts
from xworld._connection import Connection
from xworld._endpoint import PathLike, ServerOptions
from xworld._lease import keep_renewing
from xworld._shared import Columns
from xworld._tensors import Decoder
from xworld._wire import Reply
from xworld.errors import RequestError, ServerError, XWorldError
from xworld.recording import Recording

GamesLike: TypeAlias = Iterable[SupportsIndex] | NDArray[Any] | None

INFO_KEYS = ("score", "frame", "contacts", "ending", "tag", "episode_seed")
_OBSERVATION_KEYS = ("pixels", "state")
_MAX_IN_FLIGHT = 2
_LARGE_BATCH = 256  # From here on, replays are written while the server works on the next call.
_MAX_CHECKPOINT_MEBIBYTES = 1900
_INT32 = np.iinfo(np.int32)


def observations(columns: Columns, rows: Any = ...) -> Any:
    """The observations in `columns`, or in some of its rows, as the spaces have them."""
    parts = {key: columns[key][rows] for key in _OBSERVATION_KEYS if key in columns}
    return parts if len(parts) > 1 else parts.popitem()[1]


class Batch:
    def __init__(
        self,
        num_games: int,
        autoreset: pb.Autoreset,
        configs: Sequence[ConfigLike | None],
        options: ServerOptions,
    ) -> None:
        create = pb.CreateRequest(
            num_games=check_int32(num_games, "num_envs"),
            autoreset=autoreset,
            config_texts=config_texts(*configs),
            compression=pb.ZSTD if options.compress else pb.UNCOMPRESSED,
            shared_memory=options.address is None,
        )
        self.connection = Connection(options)
        server = self.connection.server
        try:
            created = self.connection.call(pb.Request(create=create)).created
            self._decoder = Decoder(created, server.shared_memory if server else None)
        except BaseException:
            self.connection.close()
            raise
        self._id = created.batch
        self._stop_renewing = None if server else keep_renewing(self.connection.endpoint, created)
        self._closed = False
        self._steps_owed = 0  # Sent with send_step, and not yet asked for.
        self._held: Reply | None = None  # One of those, whose delivery was interrupted.
        self._unanswered: object = None  # The step that lost the server, which may be tried again.
        self._waiting = False
        self._recording_on = False
        self._replays: collections.deque[pb.Recordings] = collections.deque()  # Not yet saved.
        self._recording: Recording | None = None
        self._saving_failed = False
        self.draining = False
        self.spec = created.spec
        self.size = self.spec.num_games
        self._action_shape = (self.size, *self.spec.action.shape)

    def __reduce__(self) -> Any:
        raise TypeError(
            "an XWorld env cannot be pickled or copied; use save_checkpoint() or get_state()"
        )

    def __del__(self) -> None:
        if stop := getattr(self, "_stop_renewing", None):
            stop.set()

    def observation_names(self) -> list[str]:
        return [name for tensor in self.spec.results for name in tensor.elements]

    def observation_space(self) -> gymnasium.Space[Any]:
        spaces = {t.name: _space(t) for t in self.spec.results if t.name in _OBSERVATION_KEYS}
        return gymnasium.spaces.Dict(spaces) if len(spaces) > 1 else spaces.popitem()[1]

    def action_space(self) -> gymnasium.Space[Any]:
        return _space(self.spec.action)

    def reset(self, seeds: Sequence[int | None], games: Sequence[int] | None = None) -> Columns:
        """Resets `games`, each with its entry of `seeds`. Returns the whole batch's results."""
        chosen = range(self.size) if games is None else games
        seeded = [game for game in chosen if seeds[game] is not None]
        unseeded = [game for game in chosen if seeds[game] is None]
        for group in filter(None, (seeded, unseeded)):
            whole = games is None and len(group) == self.size
            given = [seed for game in group if (seed := seeds[game]) is not None]
            results = self.reset_some(None if whole else group, given)
            if whole:
                return results
        return self.observe()

    def reset_some(self, games: list[int] | None, seeds: Sequence[int]) -> Columns:
        """Returns the results of just those games."""
        reset = pb.ResetRequest(games=None if games is None else {"indices": games}, seeds=seeds)
        reply = self._call(pb.Request(reset=reset))
        return self._decoder.results(reply, self.size if games is None else len(games))

    def observe(self) -> Columns:
        return self._decoder.results(self._call(pb.Request(observe={})), self.size)

    def step(self, actions: ArrayLike, games: list[int] | None = None) -> tuple[Columns, Columns]:
        """Returns the results, and the final results of the episodes that SAME_STEP replaced.

        With `games` there is an action and a row for each of those, and the others stand still.
        """
        array = self.check_actions(actions) if games is None else np.asarray(actions)
        request = self._step_request(array)
        if games is not None:
            request.step.games.CopyFrom(pb.Games(indices=games))
        step = (request.step.actions, games)
        try:
            if step == self._unanswered and self.connection.pending:
                reply = self._receive()
            else:
                reply = self._call(request)
        except ServerError:
            if request.step.sequence:  # It was sent.
                self._unanswered = step if self.connection.pending else None
            raise
        return self._step_results(reply, len(array))

    def send_step(self, actions: ArrayLike) -> None:
        request = self._step_request(self.check_actions(actions))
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
        try:
            self._held = self._held or self._receive()
            results = self._step_results(self._held, self.size)
            self._held = None
            return results
        except XWorldError:
            if len(self.connection.pending) < self._steps_owed:
                self._drop_pending()  # A step that was sent after a refused one is refused too.
            raise
        finally:
            self._count_steps_owed()

    def _count_steps_owed(self) -> None:
        self._steps_owed = len(self.connection.pending) + (self._held is not None)

    def check_actions(self, actions: ArrayLike) -> NDArray[Any]:
        try:
            array = np.asarray(actions)
        except ValueError as error:
            raise RequestError(f"actions must have shape {self._action_shape}: {error}") from None
        if array.shape != self._action_shape:
            raise RequestError(f"actions must have shape {self._action_shape}, not {array.shape}")
        return array

    def get_state(self, games: GamesLike) -> list[pb.GameState]:
        request = pb.Request(get_state=pb.GetStateRequest(games=self.select(games)))
        return list(self._call(request).response.states.states)

    def set_state(self, states: Mapping[int, pb.GameState] | Sequence[pb.GameState]) -> None:
        if isinstance(states, Mapping):
            games, states = self.select(states.keys()), list(states.values())
        else:
            games = None
        if not isinstance(states, Sequence) or not all(isinstance(s, pb.GameState) for s in states):
            raise RequestError("states must be {game: GameState}, or a GameState for every game")
        self._call(pb.Request(set_state=pb.SetStateRequest(games=games, states=states)))

    def fork(self, source: int, games: GamesLike, redraw: bool) -> None:
        source = check_int32(source, "source")
        if games is None:
            games = (game for game in range(self.size) if game != source)
        fork = pb.ForkRequest(source=source, games=self.select(games), redraw=bool(redraw))
        self._call(pb.Request(fork=fork))

    def configure(self, config: ConfigLike | None, games: GamesLike, tag: int | None) -> None:
        configure = pb.ConfigureRequest(
            games=self.select(games),
            config_texts=config_texts(config),
            tag=None if tag is None else check_int32(tag, "tag"),
        )
        self._call(pb.Request(configure=configure))

    def render(self, games: Sequence[int], width: int, height: int, view: Any) -> pb.Pictures:
        render = pb.RenderRequest(games={"indices": games}, width=width, height=height, view=view)
        return self._call(pb.Request(render=render)).response.pictures

    def advise(self, agent: str) -> NDArray[Any]:
        actions = self._call(pb.Request(advise={"agent": agent})).response.advice.actions
        array = np.frombuffer(actions, self.spec.action.dtype).reshape(self._action_shape)
        return array.astype(np.int64 if array.ndim == 1 else np.float32)

    def save_checkpoint(self, path: PathLike) -> None:
        reply = self._call(pb.Request(save_checkpoint={}))
        _files.write_atomically(path, reply.response.checkpoint.file)

    def load_checkpoint(self, path: PathLike) -> None:
        file = _files.read(path, _MAX_CHECKPOINT_MEBIBYTES)
        try:
            self._call(pb.Request(load_checkpoint={"file": file}))
        except RequestError as error:
            raise RequestError(f"{path}: {error}") from None

    def record(self, folder: PathLike, games: GamesLike, buffer_bytes: int | None) -> Recording:
        if self._recording is not None:
            raise RequestError("the env is being recorded already; call stop_recording() first")
        recording = Recording(Path(folder).expanduser().absolute())
        recording.folder.mkdir(parents=True, exist_ok=True)
        self._recording = recording
        try:
            self.start_recording(games, buffer_bytes)
        finally:
            self._recording = recording if self._recording_on else None
        return recording

    def start_recording(self, games: GamesLike, buffer_bytes: int | None) -> None:
        """Replays then come with the steps. Without a `Recording`, they wait for take_replays()."""
        if buffer_bytes is not None and not 0 < operator.index(buffer_bytes) < 2**63:
            raise RequestError(f"buffer_bytes must be from 16 KiB to 16 GiB, not {buffer_bytes}")
        record = pb.RecordRequest(games=self.select(games), buffer_bytes=buffer_bytes)
        try:
            self._recording_on = True  # If the call is interrupted, it still happens.
            self._call(pb.Request(record=record))
        except XWorldError:
            self._recording_on = False
            raise

    def take_replays(self) -> list[pb.Recordings]:
        while self._replays and self._replays[-1].more:
            self._call(pb.Request(fetch_replays={}))
        taken = list(self._replays)
        self._replays.clear()
        return taken

    def stop_recording(self) -> None:
        while self._recording_on:
            reply = self._call(pb.Request(fetch_replays={"stop": True}))
            self._recording_on = reply.response.recordings.more
        self._save_replays()
        self._recording = None

    def close(self, wait: bool = True) -> None:
        """Without `wait` a remote batch is left to its lease, and unfinished replays are lost."""
        if self._closed:
            return
        self._steps_owed = 0
        self.connection.closing = self._unanswered is not None
        try:
            try:
                self._save_replays()
                if wait and self._recording is not None:
                    self.stop_recording()
            except XWorldError as error:
                warnings.warn(f"the last replays were not saved: {error}", stacklevel=4)
            self.connection.closing = True
            if wait and self.connection.server is None:
                with contextlib.suppress(XWorldError):
                    self._call(pb.Request(close={}))
        finally:
            self._closed = True
            if self._stop_renewing is not None:
                self._stop_renewing.set()
            self._decoder.shared = None
            self.connection.close()

    def select(self, games: GamesLike) -> pb.Games | None:
        """`games` are indices, a mask, or None for all."""
        if games is None:
            return None
        if not isinstance(games, Iterable):
            raise RequestError(f"games must be a list of indices or a mask, not {games!r}")
        listed = list(games)
        if listed and all(isinstance(game, bool | np.bool_) for game in listed):
            if len(listed) != self.size:
                raise RequestError(f"a mask needs {self.size} entries, but has {len(listed)}")
            return pb.Games(indices=np.flatnonzero(np.array(listed)).tolist())
        return pb.Games(indices=[check_int32(game, "a game's index") for game in listed])

    def _step_request(self, array: NDArray[Any]) -> pb.Request:
        request = pb.Request()
        request.step.actions = _encode_actions(array)
        request.step.fetch_replays = self._recording_on
        return request

    def _step_results(self, reply: Reply, rows: int) -> tuple[Columns, Columns]:
        if reply.response.results.draining and not self.draining:
            self.draining = True
            message = f"the server at {self.connection.address} is shutting down; save a checkpoint"
            warnings.warn(message, stacklevel=4)
        results = self._decoder.results(reply, rows)
        if self._replays and self.size < _LARGE_BATCH:
            self._try_saving_replays()
        return results, self._decoder.finals(reply, results)

    def _save_replays(self) -> None:
        if self._recording is not None:
            self._recording._save(self._replays)
        self._saving_failed = False

    def _try_saving_replays(self) -> None:
        """The next step raises a failure, before anything changes."""
        try:
            self._save_replays()
        except OSError:
            self._saving_failed = True

    def _call(self, request: pb.Request) -> Reply:
        if self._steps_owed:
            raise RequestError("a step is in flight; call recv() first")
        self._drop_pending()
        self._send(request)
        return self._receive()

    def _drop_pending(self) -> None:
        """Lets the calls finish that were interrupted, or whose results nobody will ask for."""
        self._check_usable()
        while (count := len(self.connection.pending)) > 0:
            try:
                self._receive()
            except XWorldError:
                if len(self.connection.pending) == count:
                    raise

    def _send(self, request: pb.Request) -> None:
        self._check_usable()
        kind = str(request.WhichOneof("call"))
        if self._saving_failed and kind == "step":
            self._save_replays()
        call = getattr(request, kind)
        call.batch = self._id
        sequence = 0
        if hasattr(call, "sequence"):
            sequence = self.connection.last_sequence + 1 + len(self.connection.pending)
            call.sequence = sequence
        if self._decoder.shared and kind in {"step", "reset"}:
            call.shared_buffer = self._decoder.shared.choose(
                bool(self.connection.pending or self._held)
            )
        self.connection.send(request, sequence)
        if self._replays:
            self._try_saving_replays()

    def _receive(self) -> Reply:
        self._check_usable()
        try:
            self._waiting = True
            reply = self.connection.receive()
        finally:
            self._waiting = False
        self._unanswered = None
        if self._recording_on:
            response = reply.response
            fetched = response.HasField("recordings")
            arrived = response.recordings if fetched else response.results.recordings
            if fetched or arrived.files or arrived.dropped:
                self._replays.append(arrived)
        return reply

    def _check_usable(self) -> None:
        if self._waiting:
            raise RequestError(
                "the env is in the middle of another call; in a signal handler or another thread, "
                "set a flag for the main loop instead"
            )
        if self._closed:
            raise RequestError("the env is closed")


def check_int32(value: Any, name: str) -> int:
    with contextlib.suppress(TypeError):
        if _INT32.min <= operator.index(value) <= _INT32.max:
            return operator.index(value)
    raise RequestError(f"{name} must be an integer of at most 32 bits, not {value!r}")


def _encode_actions(array: NDArray[Any]) -> bytes:
    if array.ndim == 2:
        if array.dtype.kind not in "fiub":
            raise RequestError(f"continuous actions must be numbers, not {array.dtype}")
        return array.astype("<f4", copy=False).tobytes()
    if array.dtype.kind not in "iu":
        raise RequestError(f"discrete actions must be integers, not {array.dtype}")
    narrowed = array.astype("<i4", copy=False)
    if narrowed is not array and np.count_nonzero(wrapped := narrowed != array):
        game = wrapped.argmax()
        raise RequestError(f"game {game}: action {array[game]} is out of range")
    return narrowed.tobytes()


def _space(tensor: pb.TensorSpec) -> gymnasium.Space[Any]:
    if not tensor.shape:
        return gymnasium.spaces.Discrete(int(tensor.high[0]) + 1)
    shape, dtype = tuple(tensor.shape), np.dtype(tensor.dtype)
    low, high = (
        np.broadcast_to(np.array(bound, dtype), shape) for bound in (tensor.low, tensor.high)
    )
    return gymnasium.spaces.Box(low, high, shape, dtype.type)
