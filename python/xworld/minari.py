"""Replays as a Minari dataset."""

import contextlib
import itertools
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import minari
from google.protobuf import json_format
from minari.data_collector import EpisodeBuffer
from minari.storage import get_dataset_path
from tqdm import tqdm

from xworld import _messages as pb
from xworld._client.endpoint import PathLike, ServerOptions
from xworld._errors import RequestError
from xworld._eval import playback, run_folder


def export(
    source: PathLike,
    dataset_id: str,
    *,
    observation: str | None = None,
    camera: dict[str, Any] | None = None,
    agent: str | None = None,
    address: str | None = None,
    threads: int | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
    **metadata: Any,
) -> Any:
    """Plays replays again into a new local dataset, without loss, and returns that.

    Args:
        source: A run's folder, a folder with replays at any depth, or one replay. They must have
            the same frame skip and action space. The dataset has them in the order of their paths.
        dataset_id: Such as "xworld/storm/planner-v0".
        observation: "state", "pixels" or "both". With `camera`, it replaces the recorded key.
        agent: Chooses among the agents of a run that has several.
        address: With the next three, chooses a server as for `VectorEnv`.
        metadata: For Minari's `create_dataset_from_buffers`, such as `author` and `description`.
    """
    folder = Path(get_dataset_path(dataset_id))
    if folder.exists():
        raise RequestError(f"the dataset {dataset_id} exists already, in {folder}")
    paths, config = _find_replays(Path(source).expanduser(), agent)
    keys = {"observation": observation, "camera": camera}
    changes = {key: value for key, value in keys.items() if value is not None}
    server = ServerOptions(address, threads, token_file, tls_ca)
    played = playback.play(((path, playback.read(path)) for path in paths), config, changes, server)
    episodes = _as_buffers(tqdm(played, dataset_id, len(paths), leave=False, disable=None))
    first = next(episodes)  # A bad config is refused before anything is written.

    # The dataset stores the env's arguments as JSON.
    layers = [json_format.MessageToDict(config, preserving_proto_field_name=True), changes]
    with (
        contextlib.closing(gymnasium.make("xworld:XWorld-v0", config=layers)) as env,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "`.*` is set to None")
        try:
            all_episodes = itertools.chain([first], episodes)
            return minari.create_dataset_from_buffers(
                dataset_id, all_episodes, env, jpeg_encoding=False, **metadata
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def _find_replays(source: Path, agent: str | None) -> tuple[list[Path], pb.Config]:
    """Also returns the env's config: the run's, which has its ranges, or the first replay's."""
    config = None
    if (source / run_folder.PLAN).exists():
        report = run_folder.read_report(source)
        chosen = [each for each in report.agents if agent in (None, each.name)]
        if len(chosen) != 1:
            raise RequestError(f"choose one of {[each.name for each in report.agents]} with agent=")
        source, config = source / chosen[0].replay_folder, report.config
    elif agent is not None:
        raise RequestError(f"agent= needs a run's folder, which {source} is not")
    paths = [source] if source.is_file() else sorted(source.rglob("*.[xX][wW][rR]"))
    if not paths:
        raise RequestError(f"{source} holds no .xwr files")
    return paths, config or playback.read(paths[0]).config


def _as_buffers(played: Any) -> Iterator[Any]:
    for replay, steps in played:
        # Minari takes an episode that neither flag ends for one that goes on.
        steps.truncated[-1] |= not steps.terminated[-1]
        yield EpisodeBuffer(
            seed=None if replay.HasField("state") else replay.episode_seed,
            observations=steps.observations,
            actions=steps.actions,
            rewards=steps.rewards,
            terminations=steps.terminated,
            truncations=steps.truncated,
        )
