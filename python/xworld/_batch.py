"""A batch on a server, in NumPy's terms. The env classes put their libraries' faces on this."""

import contextlib
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from xworld import _messages as pb
from xworld._config import ConfigLike, config_texts
from xworld._connection import Connection
from xworld.errors import RequestError, XWorldError

Columns: TypeAlias = dict[str, NDArray[Any]]
GamesLike: TypeAlias = Iterable[SupportsIndex] | NDArray[Any] | None

INFO_KEYS = ("score", "frame", "contacts", "ending", "tag", "episode_seed")
_OBSERVATION_KEYS = ("pixels", "state")
_MAX_IN_FLIGHT = 2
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
        address: str | None,
        threads: int | None,
    ) -> None:
        create = pb.CreateRequest(
            num_games=_int32(num_games, "num_envs"),
            autoreset=autoreset,
            config_texts=config_texts(*configs),
        )
        self.connection = Connection(address, threads)
        try:
            self.connection.send(pb.Request(create=create))
            created = self.connection.receive().created
        except BaseException:
            self.connection.close()
            raise
        self._id = created.batch
        self._closed = False
        self._steps_owed = 0  # Sent with send_step, and not yet asked for.
        self.spec = created.spec
        self.size = self.spec.num_games
        self._layout = {t.name: (np.dtype(t.dtype), (-1, *t.shape)) for t in self.spec.results}
        self._action_shape = (self.size, *self.spec.action.shape)

    def __reduce__(self) -> Any:
        raise TypeError(
            "an XWorld env cannot be pickled or copied; use get_state() and set_state()"
        )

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
            reset = pb.ResetRequest(
                games=None if whole else pb.Games(indices=group),
                seeds=[seed for game in group if (seed := seeds[game]) is not None],
            )
            response = self._call(pb.Request(reset=reset))
            if whole:
                return self._columns(response.results.tensors)
        return self.observe()

    def observe(self) -> Columns:
        return self._columns(self._call(pb.Request(observe={})).results.tensors)

    def step(self, actions: ArrayLike) -> tuple[Columns, Columns]:
        """Returns the results, and the final results of the episodes that SAME_STEP replaced."""
        return self._step_results(self._call(self._step_request(actions)))

    def send_step(self, actions: ArrayLike) -> None:
        request = self._step_request(actions)
        if self._steps_owed >= _MAX_IN_FLIGHT:
            raise RequestError(f"{_MAX_IN_FLIGHT} steps are in flight already; call recv() first")
        if self._steps_owed == 0:
            self._drop_pending()
        self._send(request)
        self._steps_owed += 1

    def receive_step(self) -> tuple[Columns, Columns]:
        self._check_open()
        if self._steps_owed == 0:
            raise RequestError("no step is in flight; call send() first")
        try:
            return self._step_results(self.connection.receive())
        except RequestError:
            self._drop_pending()  # A step that was sent after a refused one is refused too.
            raise
        finally:
            self._steps_owed = len(self.connection.pending)

    def get_state(self, games: GamesLike) -> list[pb.GameState]:
        request = pb.Request(get_state=pb.GetStateRequest(games=self.select(games)))
        return list(self._call(request).states.states)

    def set_state(self, states: Mapping[int, pb.GameState] | Sequence[pb.GameState]) -> None:
        if isinstance(states, Mapping):
            games, states = self.select(states.keys()), list(states.values())
        else:
            games = None
        if not isinstance(states, Sequence) or not all(isinstance(s, pb.GameState) for s in states):
            raise RequestError("states must be {game: GameState}, or a GameState for every game")
        self._call(pb.Request(set_state=pb.SetStateRequest(games=games, states=states)))

    def fork(self, source: int, games: GamesLike, redraw: bool) -> None:
        source = _int32(source, "source")
        if games is None:
            games = (game for game in range(self.size) if game != source)
        fork = pb.ForkRequest(source=source, games=self.select(games), redraw=bool(redraw))
        self._call(pb.Request(fork=fork))

    def configure(self, config: ConfigLike | None, games: GamesLike, tag: int | None) -> None:
        configure = pb.ConfigureRequest(
            games=self.select(games),
            config_texts=config_texts(config),
            tag=None if tag is None else _int32(tag, "tag"),
        )
        self._call(pb.Request(configure=configure))

    def render(self, games: Sequence[int], width: int, height: int, view: Any) -> pb.Pictures:
        render = pb.RenderRequest(games={"indices": games}, width=width, height=height, view=view)
        return self._call(pb.Request(render=render)).pictures

    def advise(self, agent: str) -> NDArray[Any]:
        actions = self._call(pb.Request(advise={"agent": agent})).advice.actions
        array = np.frombuffer(actions, self.spec.action.dtype).reshape(self._action_shape)
        return array.astype(np.int64 if array.ndim == 1 else np.float32)

    def close(self, wait: bool = True) -> None:
        """Without `wait` a remote batch is left to its lease."""
        if self._closed:
            return
        try:
            if wait and self.connection.server is None:
                self._steps_owed = 0
                with contextlib.suppress(XWorldError):
                    self._call(pb.Request(close={}))
        finally:
            self._closed = True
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
        return pb.Games(indices=[_int32(game, "a game's index") for game in listed])

    def _step_request(self, actions: ArrayLike) -> pb.Request:
        try:
            array = np.asarray(actions)
        except ValueError as error:
            raise RequestError(f"actions must have shape {self._action_shape}: {error}") from None
        if array.shape != self._action_shape:
            raise RequestError(f"actions must have shape {self._action_shape}, not {array.shape}")
        if array.ndim == 2:
            if array.dtype.kind not in "fiub":
                raise RequestError(f"continuous actions must be numbers, not {array.dtype}")
            return pb.Request(step={"actions": array.astype("<f4", copy=False).tobytes()})
        if array.dtype.kind not in "iu":
            raise RequestError(f"discrete actions must be integers, not {array.dtype}")
        narrowed = array.astype("<i4", copy=False)
        if narrowed is not array and (wrapped := narrowed != array).any():
            game = wrapped.argmax()
            raise RequestError(f"game {game}: action {array[game]} is out of range")
        return pb.Request(step={"actions": narrowed.tobytes()})

    def _step_results(self, response: pb.Response) -> tuple[Columns, Columns]:
        return self._columns(response.results.tensors), self._columns(response.results.finals)

    def _columns(self, tensors: Iterable[pb.Tensor]) -> Columns:
        columns = {}
        for tensor in tensors:
            dtype, shape = self._layout[tensor.name]
            columns[tensor.name] = np.frombuffer(tensor.data, dtype).reshape(shape).copy()
        return columns

    def _call(self, request: pb.Request) -> pb.Response:
        if self._steps_owed:
            raise RequestError("a step is in flight; call recv() first")
        self._drop_pending()
        self._send(request)
        return self.connection.receive()

    def _drop_pending(self) -> None:
        """Lets the calls finish that were interrupted, or whose results nobody will ask for."""
        self._check_open()
        while (count := len(self.connection.pending)) > 0:
            try:
                self.connection.receive()
            except XWorldError:
                if len(self.connection.pending) == count:
                    raise

    def _send(self, request: pb.Request) -> None:
        self._check_open()
        call = getattr(request, str(request.WhichOneof("call")))
        call.batch = self._id
        if hasattr(call, "sequence"):
            call.sequence = self.connection.last_sequence + 1 + len(self.connection.pending)
        self.connection.send(request, getattr(call, "sequence", 0))

    def _check_open(self) -> None:
        if self._closed:
            raise RequestError("the env is closed")


def _int32(value: Any, name: str) -> int:
    with contextlib.suppress(TypeError):
        if _INT32.min <= operator.index(value) <= _INT32.max:
            return operator.index(value)
    raise RequestError(f"{name} must be an integer of at most 32 bits, not {value!r}")


def _space(tensor: pb.TensorSpec) -> gymnasium.Space[Any]:
    if not tensor.shape:
        return gymnasium.spaces.Discrete(int(tensor.high[0]) + 1)
    shape, dtype = tuple(tensor.shape), np.dtype(tensor.dtype)
    low, high = (
        np.broadcast_to(np.array(bound, dtype), shape) for bound in (tensor.low, tensor.high)
    )
    return gymnasium.spaces.Box(low, high, shape, dtype.type)
