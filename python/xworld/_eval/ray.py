"""Plays a list of seeds on a Ray cluster."""

import itertools
from collections.abc import Generator
from typing import Any

from xworld import _messages as pb
from xworld._client.access import Access, find_access, lent_access
from xworld._errors import ServerError
from xworld._eval.play import Player

try:
    import ray
    from ray import cloudpickle
except ImportError as error:
    raise ImportError('ray_workers= needs Ray: pip install "xworld[ray]"') from error

# A task is what a lost worker loses. A longer one keeps its batch full for more of its time.
_EPISODES_PER_SLOT = 4
_RETRIES = 10


def _play_part(
    pickled: bytes, access: Access, part: pb.EpisodeList, first: int
) -> list[pb.Episode]:
    player: Player = cloudpickle.loads(pickled)
    with lent_access(player.server.address, access):
        episodes = list(player(part))
    for episode in episodes:
        episode.index += first
    return episodes


def play_on_ray(
    player: Player, workers: int, episodes: pb.EpisodeList
) -> Generator[pb.Episode, None, None]:
    """Ray runs a task again if its worker, server or machine dies. A policy's error is raised."""
    seeds = episodes.seeds
    size = min(-(-len(seeds) // workers), _EPISODES_PER_SLOT * player.num_envs)
    task: Any = ray.remote(
        num_cpus=player.server.threads or 1, max_retries=_RETRIES, retry_exceptions=[ServerError]
    )(_play_part)
    # Ray itself would give the workers read-only views of the policy's arrays.
    shared = ray.put(cloudpickle.dumps(player))
    # A worker's machine has neither the files nor the variables that this one reads.
    access = ray.put(find_access(player.server))

    def start(first: int) -> Any:
        part = pb.EpisodeList(
            config=episodes.config,
            seeds=seeds[first : first + size],
            record=episodes.record,
            temperature=episodes.temperature,
        )
        if own := episodes.starts.of_seeds[first : first + size]:
            lowest = min(own)
            part.starts.states.extend(episodes.starts.states[lowest : max(own) + 1])
            part.starts.of_seeds.extend(index - lowest for index in own)
        return task.remote(shared, access, part, first)

    unstarted = map(start, range(0, len(seeds), size))
    running: list[Any] = []
    try:
        while running := running + list(itertools.islice(unstarted, workers - len(running))):
            (done,), running = ray.wait(running)
            yield from ray.get(done)
    finally:
        for reference in running:
            ray.cancel(reference)
