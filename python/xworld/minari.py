"""Replays as a Minari dataset."""

import contextlib
import itertools
import json
import os
import secrets
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
from google.protobuf import json_format
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.storage import get_dataset_path
from tqdm import tqdm

from xworld import _messages as pb
from xworld._client import progress
from xworld._client.job import job_path, run_job
from xworld._endpoint import PathLike, ServerOptions
from xworld._envs.env import Env
from xworld._errors import RequestError
from xworld._eval import playback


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
            Each run among them must be whole. If their configs differ, each episode has its own in
            its `options`, for the recovered env's `reset`.
        dataset_id: Such as "xworld/storm/planner-v0".
        observation: "state", "objects", "pixels" or "both". It and `camera` replace the recorded
            keys.
        agent: Chooses among the agents of a run that has several.
        address: With the next three, chooses a server as for `VectorEnv`.
        metadata: For Minari's `create_dataset_from_buffers`, such as `author` and `description`.
    """
    parse_dataset_id(dataset_id)  # It refuses a malformed one.
    folder = Path(get_dataset_path(dataset_id))
    taken = RequestError(f"the dataset {dataset_id} exists already, in {folder}")
    if folder.exists():
        raise taken
    server = ServerOptions(address, threads, token_file, tls_ca)
    paths, config = _find_replays(source, agent, server)
    mixed = (
        config is None
        and len({playback.world_of(playback.read(path)).SerializeToString() for path in paths}) > 1
    )
    config = config or playback.read(paths[0]).config
    keys = {"observation": observation, "camera": camera}
    changes = {key: value for key, value in keys.items() if value is not None}
    played = playback.play(((path, playback.read(path)) for path in paths), config, changes, server)
    counted = tqdm(played, dataset_id, len(paths), leave=False, **progress.output_arguments())
    episodes = _as_buffers(counted, mixed)
    first = next(episodes)  # A bad config is refused before anything is written.

    # Minari combines only datasets whose envs' arguments are equal, so they have one spelling.
    with Env([config, changes], address=address, token_file=token_file, tls_ca=tls_ca) as resolved:
        whole = _as_dict(resolved.batch_spec.config)
    if whole["observation"] in {"STATE", "OBJECTS"}:
        del whole["camera"]
    with (
        contextlib.closing(gymnasium.make("xworld:XWorld-v0", config=whole)) as env,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "`.*` is set to None")
        # It gets its own id only once it is whole, so a failure touches no other dataset.
        namespace, slash, name = dataset_id.rpartition("/")
        partial_id = f"{namespace}{slash}partial_{secrets.token_hex(8)}_{name}"
        partial = Path(get_dataset_path(partial_id))
        try:
            all_episodes = itertools.chain([first], episodes)
            minari.create_dataset_from_buffers(
                partial_id, all_episodes, env, jpeg_encoding=False, **metadata
            )
            file = partial / "data/metadata.json"  # Minari has no call that renames a dataset.
            file.write_text(json.dumps(json.loads(file.read_text()) | {"dataset_id": dataset_id}))
            if folder.exists():
                raise taken
            partial.rename(folder)  # This fails too if another export has just filled the folder.
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return minari.load_dataset(dataset_id)


def _find_replays(
    source: PathLike, agent: str | None, server: ServerOptions
) -> tuple[list[Path], pb.Config | None]:
    """If they are one run's, this also returns its config, which has the ranges of its physics."""
    if (path := Path(source).expanduser()).is_file() and agent is None:
        return [path], None
    job = pb.FindReplaysJob(path=job_path(path), agent=agent)
    found = run_job(server, pb.StartJobRequest(find_replays=job), sources=[job.path]).result
    paths = [Path(os.fsdecode(each)) for each in found.replays]
    return paths, found.config if found.HasField("config") else None


def _as_dict(config: pb.Config) -> dict[str, Any]:
    return json_format.MessageToDict(config, preserving_proto_field_name=True)


def _as_buffers(played: Any, mixed: bool) -> Iterator[Any]:
    for replay, steps in played:
        # Minari takes an episode that neither flag ends for one that goes on.
        steps.truncated[-1] |= not steps.terminated[-1]
        yield EpisodeBuffer(
            seed=None if replay.HasField("state") else replay.episode_seed,
            options={"config": _as_dict(playback.world_of(replay))} if mixed else None,
            observations=steps.observations,
            actions=steps.actions,
            rewards=steps.rewards,
            terminations=steps.terminated,
            truncations=steps.truncated,
            # Minari's infos begin with that of the reset.
            infos={
                "terms": np.insert(steps.terms, 0, 0, axis=0),
                "cost": np.insert(steps.costs, 0, 0),
            },
        )
