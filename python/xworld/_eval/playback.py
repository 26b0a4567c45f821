"""Plays many replays again side by side, for their transitions."""

import contextlib
import copy
import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client import files
from xworld._client.arrays import observations
from xworld._client.batch import Batch
from xworld._client.shared import Columns
from xworld._endpoint import ServerOptions
from xworld._errors import RequestError

MAX_MEBIBYTES = 64  # A replay file may be this large.
_WAVE_BYTES = 256 << 20
_WAVE_GAMES = 512
_OUTCOME_KEYS = ("score", "frame", "contacts")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Transitions:
    """T steps of one episode: T + 1 observations, and T of everything else.

    `terms` has a column for each of an env's `term_names`, and `costs` uses the config's cost.
    """

    observations: Any
    actions: NDArray[Any]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    terms: NDArray[np.float32]
    costs: NDArray[np.float32]


def parse(file: bytes, path: Path) -> pb.Replay:
    with contextlib.suppress(DecodeError):
        if (replay := pb.Replay.FromString(files.unwrap("replay", 0, file) or b"")).actions:
            return replay
    raise RequestError(f"{path} is no whole replay of this release; `xworld replay` says why")


def read(path: Path) -> pb.Replay:
    return parse(files.read(path, MAX_MEBIBYTES), path)


def check_solo(config: pb.Config) -> None:
    if config.players > 1:
        raise RequestError("transitions are of one player, and cannot be made of a race")


def actions_of(replay: pb.Replay) -> NDArray[Any]:
    """Decodes the actions of a solo game."""
    check_solo(replay.config)
    if replay.config.action == pb.Config.DISCRETE:
        return np.frombuffer(replay.actions, np.uint8).astype(np.int64)
    steer, pedal, buttons = (
        np.frombuffer(replay.actions, np.int8, len(replay.actions) // 3 * 3).reshape(-1, 3).T
    )
    pressed = [np.where(buttons & bit, 127, -127) for bit in (1, 2)]
    return np.stack([steer, pedal, *pressed], axis=1).astype(np.float32) / np.float32(127)


def play(
    replays: Iterator[tuple[Path, pb.Replay]],
    config: pb.Config,
    changes: Mapping[str, Any],
    server: ServerOptions,
) -> Iterator[tuple[pb.Replay, Transitions]]:
    """Keeps their order. They must share the keys of `config` that are fixed for a batch."""
    check_solo(config)

    def make_batch(games: int) -> Batch:
        layers, keys = (config, changes), (*_OUTCOME_KEYS, "terms", "cost")
        return Batch(games, pb.DISABLED, layers, server, kept_server=True, info_keys=keys)

    with contextlib.closing(make_batch(1)) as batch:
        step_bytes = sum(column.nbytes for column in batch.observe().values())
    wave: list[tuple[Path, pb.Replay, NDArray[Any]]] = []
    steps = 0
    for path, replay in replays:
        actions = actions_of(replay)
        more = len(actions) + 1
        if wave and ((steps + more) * step_bytes > _WAVE_BYTES or len(wave) == _WAVE_GAMES):
            yield from _play_wave(wave, make_batch)
            wave, steps = [], 0
        wave.append((path, replay, actions))
        steps += more
    yield from _play_wave(wave, make_batch)


def world_of(replay: pb.Replay) -> pb.Config:
    """Gives the replay's config, without the keys that say what is observed."""
    world = copy.copy(replay.config)
    for key in ("observation", "observation_dtype", "camera", "max_objects"):
        world.ClearField(key)
    return world


def _start(batch: Batch, game: int, replay: pb.Replay) -> None:
    world = world_of(replay)
    if replay.HasField("state"):
        replay.state.config.CopyFrom(world)
        batch.stage({game: replay.state})
    else:
        batch.configure(world, [game], replay.tag)
        batch.reset_some([game], [replay.episode_seed])


def _play_wave(
    wave: Sequence[tuple[Path, pb.Replay, NDArray[Any]]], make_batch: Callable[[int], Batch]
) -> Iterator[tuple[pb.Replay, Transitions]]:
    """Plays as many replays as one batch takes, each in a game of its own."""
    actions = [taken for _, _, taken in wave]
    lengths = np.array([len(each) for each in actions])
    # Each episode has a stretch of rows: one for its start, and one for each step.
    starts = np.cumsum(lengths + 1) - (lengths + 1)
    all_actions = np.concatenate([part for each in actions for part in (each[:1], each)])
    with contextlib.closing(make_batch(len(wave))) as batch:
        for game, (path, replay, _) in enumerate(wave):
            try:
                _start(batch, game, replay)
            except RequestError as error:
                raise RequestError(f"{path}: {error}") from None
        results = batch.observe()
        columns: Columns = {
            name: np.zeros((len(all_actions), *first.shape[1:]), first.dtype)
            for name, first in results.items()
        }
        playing = np.arange(len(wave))
        for step in range(lengths.max() + 1):
            if step > 0:
                over = results["terminated"] | results["truncated"]
                playing = playing[(lengths[playing] >= step) & ~over]
                results = batch.step(all_actions[starts[playing] + step], playing.tolist())[0]
            for name, column in columns.items():
                column[starts[playing] + step] = results[name]

    for (path, replay, taken), start in zip(wave, starts, strict=True):
        rows, outcome = slice(start + 1, start + len(taken) + 1), replay.outcome
        found = [columns[key][rows][-1] for key in _OUTCOME_KEYS]
        if found != [outcome.score, outcome.last_frame, outcome.contacts]:
            raise RequestError(f"{path}: it does not play as recorded; `xworld replay` says where")
        yield (
            replay,
            Transitions(
                observations=observations(columns, slice(start, rows.stop)),
                actions=taken,
                rewards=columns["reward"][rows],
                terminated=columns["terminated"][rows],
                truncated=columns["truncated"][rows],
                terms=columns["terms"][rows],
                costs=columns["cost"][rows],
            ),
        )
