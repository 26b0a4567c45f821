"""A batch on a server, in NumPy's terms. The env classes put their libraries' faces on this."""

import operator
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xworld import _messages as pb
from xworld._client import files
from xworld._client.arrays import GamesLike, check_int32, encode_actions, select
from xworld._client.config import ConfigLike, config_texts
from xworld._client.connection import Connection
from xworld._client.endpoint import PathLike, ServerOptions
from xworld._client.recording import Recording
from xworld._client.session import Session
from xworld._client.shared import Columns
from xworld._client.streams import MAX_REQUEST_MEBIBYTES
from xworld._errors import RequestError, XWorldError, warn


class Batch:
    def __init__(
        self,
        num_envs: int,
        autoreset: pb.Autoreset,
        configs: Sequence[ConfigLike | None],
        options: ServerOptions,
        kept_server: bool = False,
    ) -> None:
        """`kept_server` is as for a Connection."""
        create = pb.CreateRequest(
            num_envs=check_int32(num_envs, "num_envs"),
            autoreset=autoreset,
            config_texts=config_texts(*configs),
            compression=pb.ZSTD if options.compress else pb.UNCOMPRESSED,
        )
        self.session = Session(Connection(options, kept_server), create)
        self.spec = self.session.spec
        self.size = self.spec.num_envs
        self._call = self.session.call
        self._inbox = self.session.inbox
        self._action_shape = (self.size, *self.spec.action.shape)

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
        return self.session.decoder.results(reply, self.size if games is None else len(games))

    def observe(self) -> Columns:
        return self.session.decoder.results(self._call(pb.Request(observe={})), self.size)

    def step(self, actions: ArrayLike, games: list[int] | None = None) -> tuple[Columns, Columns]:
        """Returns the results, and the final results of the episodes that SAME_STEP replaced.

        With `games` there is an action and a row for each of those, and the others stand still.
        """
        array = self.check_actions(actions) if games is None else np.asarray(actions)
        return self.session.step(encode_actions(array), games)

    def send_step(self, actions: ArrayLike) -> None:
        self.session.send_step(encode_actions(self.check_actions(actions)))

    def receive_step(self) -> tuple[Columns, Columns]:
        return self.session.receive_step()

    def check_actions(self, actions: ArrayLike) -> NDArray[Any]:
        try:
            array = np.asarray(actions)
        except ValueError as error:
            raise RequestError(f"actions must have shape {self._action_shape}: {error}") from None
        if array.shape != self._action_shape:
            raise RequestError(f"actions must have shape {self._action_shape}, not {array.shape}")
        return array

    def get_state(self, games: GamesLike) -> list[pb.GameState]:
        request = pb.Request(get_state=pb.GetStateRequest(games=select(games, self.size)))
        return list(self._call(request).response.states.states)

    def set_state(self, states: Mapping[int, pb.GameState] | Sequence[pb.GameState]) -> None:
        if isinstance(states, Mapping):
            games, states = select(states.keys(), self.size), list(states.values())
        else:
            games = None
        if not isinstance(states, Sequence) or not all(isinstance(s, pb.GameState) for s in states):
            raise RequestError("states must be {game: GameState}, or a GameState for every game")
        self._call(pb.Request(set_state=pb.SetStateRequest(games=games, states=states)))

    def fork(self, source: int, games: GamesLike, redraw: bool) -> None:
        source = check_int32(source, "source")
        if games is None:
            games = (game for game in range(self.size) if game != source)
        fork = pb.ForkRequest(source=source, games=select(games, self.size), redraw=bool(redraw))
        self._call(pb.Request(fork=fork))

    def configure(self, config: ConfigLike | None, games: GamesLike, tag: int | None) -> None:
        configure = pb.ConfigureRequest(
            games=select(games, self.size),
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
        files.write_atomically(path, reply.response.checkpoint.file)

    def load_checkpoint(self, path: PathLike) -> None:
        file = files.read(path, MAX_REQUEST_MEBIBYTES)
        try:
            self._call(pb.Request(load_checkpoint={"file": file}))
        except RequestError as error:
            raise RequestError(f"{path}: {error}") from None

    def record(self, folder: PathLike, games: GamesLike, buffer_bytes: int | None) -> Recording:
        if self._inbox.recording is not None:
            raise RequestError("the env is being recorded already; call stop_recording() first")
        recording = Recording(Path(folder).expanduser().absolute())
        recording.folder.mkdir(parents=True, exist_ok=True)
        self._inbox.recording = recording
        try:
            self.start_recording(games, buffer_bytes)
        finally:
            self._inbox.recording = recording if self._inbox.open else None
        return recording

    def start_recording(self, games: GamesLike, buffer_bytes: int | None) -> None:
        """Replays then come with the steps. Without a `Recording`, they wait for take_replays()."""
        if buffer_bytes is not None and not 0 < operator.index(buffer_bytes) < 2**63:
            raise RequestError(f"buffer_bytes must be from 16 KiB to 16 GiB, not {buffer_bytes}")
        record = pb.RecordRequest(games=select(games, self.size), buffer_bytes=buffer_bytes)
        try:
            self._inbox.open = True  # If the call is interrupted, it still happens.
            self._call(pb.Request(record=record))
        except XWorldError:
            self._inbox.open = False
            raise

    def take_replays(self) -> list[pb.Recordings]:
        while self._inbox.arrived and self._inbox.arrived[-1].more:
            self._call(pb.Request(fetch_replays={}))
        taken = list(self._inbox.arrived)
        self._inbox.arrived.clear()
        return taken

    def stop_recording(self) -> None:
        while self._inbox.open:
            reply = self._call(pb.Request(fetch_replays={"stop": True}))
            self._inbox.open = reply.response.recordings.more
        self._inbox.save()
        self._inbox.recording = None

    def close(self, wait: bool = True) -> None:
        """Without `wait` a remote batch is left to its lease, and unfinished replays are lost."""
        if self.session.closed:
            return
        self.session.begin_closing()
        try:
            self._inbox.save()
            if wait and self._inbox.recording is not None:
                self.stop_recording()
        except XWorldError as error:
            warn(f"the last replays were not saved: {error}")
        except KeyboardInterrupt:
            wait = False
            raise
        finally:
            self.session.close(wait)
