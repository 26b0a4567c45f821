"""Plays a list of seeds on a Ray cluster."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from xworld._errors import ServerError
from xworld._eval.play import Episode, Job, play

try:
    import ray
    from ray import cloudpickle
except ImportError as error:
    raise ImportError('ray_workers= needs Ray: pip install "xworld[ray]"') from error

# A task is what a lost worker loses. A longer one keeps its batch full for more of its time.
_EPISODES_PER_SLOT = 4
_RETRIES = 10


def _play_all(job: bytes, seeds: Sequence[int]) -> list[Episode]:
    return list(play(cloudpickle.loads(job), seeds))


def play_on_ray(job: Job, seeds: Sequence[int], workers: int) -> Iterator[Episode]:
    """Ray runs a task again if its worker, server or machine dies. A policy's error is raised."""
    size = min(-(-len(seeds) // workers), _EPISODES_PER_SLOT * job.num_envs)
    task: Any = ray.remote(
        num_cpus=job.server.threads or 1, max_retries=_RETRIES, retry_exceptions=[ServerError]
    )(_play_all)
    # Ray itself would give the workers read-only views of the policy's arrays.
    shared = ray.put(cloudpickle.dumps(job))
    unstarted = (task.remote(shared, seeds[i : i + size]) for i in range(0, len(seeds), size))
    running: list[Any] = []
    try:
        while running := running + list(itertools.islice(unstarted, workers - len(running))):
            (done,), running = ray.wait(running)
            yield from ray.get(done)
    finally:
        for reference in running:
            ray.cancel(reference)
