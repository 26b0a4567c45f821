"""A batch on a server, in NumPy's terms. The env classes put their libraries' faces on this."""

import functools
import operator
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xworld import _messages as pb
from xworld._client import checkpoint, files
from xworld._client.agents import AgentLike, as_agent
from xworld._client.arrays import GamesLike, as_array, check_int32, encode_actions, plain, select
from xworld._client.config import ConfigLike, config_texts
from xworld._client.connection import Connection
from xworld._client.last_results import LastResults
from xworld._client.recording import Recording
from xworld._client.session import Played, Session
from xworld._client.shared import Columns
from xworld._endpoint import PathLike, ServerOptions
from xworld._errors import RequestError, XWorldError, warn

States: TypeAlias = Mapping[int, pb.GameState | bytes] | Sequence[pb.GameState | bytes]
_P = ParamSpec("_P")
_T = TypeVar("_T")


def _alone(
    method: Callable[Concatenate["Batch", _P], _T],
) -> Callable[Concatenate["Batch", _P], _T]:
    """Refuses a call during another. Unlike a lock, this is freed wherever an interrupt falls."""

    @functools.wraps(method)
    def guarded(self: "Batch", /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        busy, mine = self._busy, object()
        try:
            if busy.setdefault(0, mine) is not mine:
                raise RequestError(
                    "the env is in the middle of another call; in a signal handler or another "
                    "thread, set a flag for the main loop instead"
                )
            return method(self, *args, **kwargs)
        finally:
            if 0 in busy and busy[0] is mine:
                del busy[0]

    return guarded


class Batch:
    def __init__(
        self,
        num_envs: int,
        autoreset: pb.Autoreset,
        configs: Sequence[ConfigLike | None],
        options: ServerOptions,
        kept_server: bool = False,
        info_keys: Sequence[str] | None = None,
        all_players: bool = False,
        opponents: Sequence[pb.Agent] = (),
    ) -> None:
        """With `kept_server`, a private server is the one that the process keeps."""
        seats = {"players": len(opponents) + 1} if opponents else None
        create = pb.CreateRequest(
            num_envs=check_int32(num_envs, "num_envs"),
            autoreset=autoreset,
            config_texts=config_texts(seats, *configs),
            all_players=all_players,
            opponents=opponents,
            compression=pb.ZSTD if options.compress else pb.UNCOMPRESSED,
        )
        if info_keys is not None:
            keys = plain(list(info_keys) if isinstance(info_keys, Set) else info_keys, "info_keys")
            if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
                raise RequestError(f"info_keys must be a list of names, not {info_keys!r}")
            create.info_keys.CopyFrom(pb.InfoKeys(names=keys))
        self._busy: dict[int, object] = {}
        self.options = options
        self.started = False  # The caller has reset its games, or set their states.
        self.session = Session(Connection(options, kept_server), create)
        self.spec = self.session.spec
        self.size = self.spec.num_envs
        self._call = self.session.call
        self._inbox = self.session.inbox
        self._last = LastResults()
        self._pid = os.getpid()
        continuous = self.spec.config.action == pb.Config.CONTINUOUS
        self._encode = functools.partial(encode_actions, continuous=continuous)
        self._action_shape = (self.size, *self.spec.action.shape)

    def __del__(self) -> None:
        # The collector may run on any thread, and at exit, so this must not wait for a server.
        if hasattr(self, "_action_shape") and not sys.is_finalizing():
            self.close(wait=False)

    @_alone
    def reset(self, seeds: Sequence[int | None], games: Sequence[int] | None = None) -> Columns:
        """Resets `games`, with one of `seeds` for each. Returns all observations and info."""
        chosen = range(self.size) if games is None else games
        kept = None if games is None else self._last.before_reset(self.session.last_sent)
        for seeded in (True, False):
            group = [
                game
                for game, seed in zip(chosen, seeds, strict=True)
                if (seed is not None) == seeded
            ]
            if not group:
                continue
            whole = games is None and len(group) == self.size
            given = [seed for seed in seeds if seed is not None] if seeded else []
            results = self._reset_some(None if whole else group, given)
            if whole:
                return results
            for name, column in (kept or {}).items():
                column[group] = results[name]
        self.started = True
        results = kept or self._observe()
        self._last.after_reset(results, self.session.last_sent)
        return results

    @_alone
    def reset_some(self, games: list[int], seeds: Sequence[int]) -> Columns:
        """Returns the results of just those games."""
        return self._reset_some(games, seeds)

    def _reset_some(self, games: list[int] | None, seeds: Sequence[int]) -> Columns:
        reset = pb.ResetRequest(games=None if games is None else {"indices": games}, seeds=seeds)
        reply = self._call(pb.Request(reset=reset))
        self.started = True
        return self.session.decoder.results(reply, self.size if games is None else len(games))

    @_alone
    def observe(self) -> Columns:
        return self._observe()

    def _observe(self) -> Columns:
        return self.session.decoder.results(self._call(pb.Request(observe={})), self.size)

    @_alone
    def step(self, actions: ArrayLike, games: list[int] | None = None) -> Played:
        """With `games`, each of those has an action and a row, and the others stand still."""
        array = self.check_actions(actions, None if games is None else len(games))
        self.started = True
        played = self.session.step(self._encode(array), games)
        if games is None:
            self._last.after_step(played[0], self.session.last_sent)
        return played

    @_alone
    def step_one(self, action: NDArray[Any]) -> Columns:
        """Steps a batch of one. Only the observations are sure to outlast the next call."""
        self.started = True
        row = action.reshape(self._action_shape)
        return self.session.step(self._encode(row), None, peek=True)[0]

    @_alone
    def send_step(self, actions: ArrayLike) -> None:
        self.session.send_step(self._encode(self.check_actions(actions)))

    @_alone
    def rollout(self, agent: AgentLike, steps: int, temperature: float) -> Played:
        return self.session.rollout(self._rollout_request(agent, steps, temperature))

    @_alone
    def send_rollout(self, agent: AgentLike, steps: int, temperature: float) -> None:
        self.session.send_rollout(self._rollout_request(agent, steps, temperature))

    def _rollout_request(self, agent: AgentLike, steps: int, heat: float) -> pb.RolloutRequest:
        if not isinstance(temperature := plain(heat, "temperature"), int | float):
            raise RequestError(f"temperature must be a number, not {heat!r}")
        return pb.RolloutRequest(
            agent=as_agent(agent),
            steps=check_int32(steps, "steps"),
            temperature=temperature,
            compression=pb.UNCOMPRESSED if self.options.address is None else pb.ZSTD,
        )

    @_alone
    def receive(self) -> Played:
        return self.session.receive()

    def check_actions(self, actions: ArrayLike, rows: int | None = None) -> NDArray[Any]:
        array = as_array(actions, "actions")
        shape = self._action_shape if rows is None else (rows, *self._action_shape[1:])
        if array.shape == shape:
            return array
        if len(shape) == 1 and array.shape == (*shape, 1):
            return array[:, 0]
        raise RequestError(f"actions must have shape {shape}, not {array.shape}")

    @_alone
    def get_packed_states(self, games: GamesLike) -> list[bytes]:
        get = pb.GetStateRequest(games=select(games, self.size), packed=True)
        return list(self._call(pb.Request(get_state=get)).response.states.packed_states)

    def get_state(self, games: GamesLike) -> list[pb.GameState]:
        return list(map(pb.GameState.FromString, self.get_packed_states(games)))

    @_alone
    def set_state(self, states: States, keep_reward: bool = True) -> Columns:
        self._stage(states, keep_reward)
        return self._observe()

    @_alone
    def stage(self, states: States) -> None:
        self._stage(states, keep_reward=False)

    def _stage(self, states: States, keep_reward: bool) -> None:
        games = None
        if isinstance(states, Mapping):
            games, states = select(list(states), self.size), list(states.values())
        listed = list(states) if isinstance(states, Iterable) else [None]
        if not all(isinstance(state, pb.GameState | bytes) for state in listed):
            raise RequestError("states must be {game: GameState}, or a GameState for every game")
        request = pb.Request(set_state={"games": games, "bring_reward": not keep_reward})
        request.set_state.packed_states.extend(
            [each if isinstance(each, bytes) else each.SerializeToString() for each in listed]
        )
        self._call(request)
        self.started = True

    @_alone
    def fork(self, source: int, games: GamesLike, redraw: bool) -> Columns:
        source = check_int32(source, "source")
        if games is None:
            games = (game for game in range(self.size) if game != source)
        fork = pb.ForkRequest(source=source, games=select(games, self.size), redraw=bool(redraw))
        self._call(pb.Request(fork=fork))
        return self._observe()

    @_alone
    def configure(self, config: ConfigLike | None, games: GamesLike, tag: int | None) -> None:
        configure = pb.ConfigureRequest(
            games=select(games, self.size),
            config_texts=config_texts(config),
            tag=None if tag is None else check_int32(tag, "tag"),
        )
        self._call(pb.Request(configure=configure))

    @_alone
    def set_opponents(self, opponents: Sequence[pb.Agent], games: GamesLike) -> None:
        chosen = select(games, self.size)
        self._call(pb.Request(set_opponents={"games": chosen, "opponents": opponents}))

    @_alone
    def render(self, render: pb.RenderRequest) -> pb.Pictures:
        return self._call(pb.Request(render=render)).response.pictures

    @_alone
    def advise(self, agent: AgentLike) -> NDArray[Any]:
        actions = self.session.advise(as_agent(agent))
        array = np.frombuffer(actions, self.spec.action.dtype).reshape(self._action_shape)
        return array.astype(np.int64 if array.dtype.kind == "i" else np.float32)

    @_alone
    def save(self) -> bytes:
        forked = os.getpid() != self._pid and self.session.connection.server is not None
        return checkpoint.fetch(self.session.save_in_fork if forked else self._call, self.size)

    @_alone
    def load(self, file: bytes) -> Columns:
        checkpoint.send(self._call, file, self.session.max_request_bytes)
        self.started = True
        return self._observe()

    def load_checkpoint(self, path: PathLike) -> Columns:
        file = files.read(path, checkpoint.MAX_MEBIBYTES)
        try:
            return self.load(file)
        except RequestError as error:
            raise RequestError(f"{path}: {error}") from None

    @_alone
    def record(self, folder: PathLike, games: GamesLike, buffer_bytes: int | None) -> Recording:
        if self._inbox.open:
            raise RequestError("the env is being recorded already; call stop_recording() first")
        if buffer_bytes is not None and not 0 < operator.index(buffer_bytes) < 2**63:
            raise RequestError(f"buffer_bytes must be from 16 KiB to 16 GiB, not {buffer_bytes}")
        self._inbox.end()
        recording = Recording(Path(folder).expanduser().absolute())
        recording.folder.mkdir(parents=True, exist_ok=True)
        files.sweep(recording.folder)
        record = pb.RecordRequest(games=select(games, self.size), buffer_bytes=buffer_bytes)
        try:
            self._inbox.recording = recording  # If the call is interrupted, it still happens.
            self._inbox.open = True
            self._call(pb.Request(record=record))
        except XWorldError:
            self._inbox.open, self._inbox.recording = False, None
            raise
        return recording

    @_alone
    def start_list(self, episodes: pb.EpisodeList) -> Columns:
        """Returns the first results. From then on, the session gathers the list's progress."""
        self.session.progress = []
        start = pb.StartListRequest(
            seeds=episodes.seeds, record=episodes.record, starts=episodes.starts
        )
        reply = self._call(pb.Request(start_list=start))
        self.started = True
        return self.session.decoder.results(reply, self.size)

    @_alone
    def stop_recording(self) -> None:
        while self._inbox.open:
            reply = self._call(pb.Request(fetch_replays={"stop": True}))
            self._inbox.open = reply.response.recordings.more
        self._inbox.end()

    def close(self, wait: bool = True) -> None:
        """Without `wait` a remote batch is left to its lease, and unfinished replays are lost."""
        if self.session.closed:
            return
        busy = bool(self._busy)  # A signal handler may close it during a call.
        self.session.begin_closing()
        try:
            self._inbox.save()
            if wait and self._inbox.recording is not None:
                self.stop_recording()
        except (XWorldError, OSError) as error:
            warn(f"the last replays were not saved: {error}")
        except KeyboardInterrupt:
            wait = False
            raise
        finally:
            self.session.close(wait and not busy)
