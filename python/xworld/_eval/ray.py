"""Shares a job among the workers of a Ray cluster: a list of seeds to play, or runs to train."""

import dataclasses
import itertools
import os
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from xworld import _messages as pb
from xworld._client.access import Access, find_access, lent_access
from xworld._client.job import run_job
from xworld._client.job_folders import OutFolder
from xworld._endpoint import ServerOptions
from xworld._errors import ServerError
from xworld._eval.play import EpisodeRunner

try:
    import ray
    from ray import cloudpickle
except ImportError as error:
    raise ImportError('ray_workers= needs Ray: pip install "xworld[ray]"') from error

# A task is what a lost worker loses. A longer one keeps its batch full for more of its time.
_EPISODES_PER_SLOT = 4
_RETRIES = 10


def _as_task(function: Any, server: ServerOptions) -> Any:
    """Ray runs a task again if its worker, server or machine dies. Other errors are raised."""
    return ray.remote(
        num_cpus=server.threads or 1, max_retries=_RETRIES, retry_exceptions=[ServerError]
    )(function)


def _run_tasks(unstarted: Iterator[Any], workers: int) -> Generator[Any, None, None]:
    """Runs so many tasks at a time, each of which gives a list, and yields those lists' items."""
    running: list[Any] = []
    try:
        while running := running + list(itertools.islice(unstarted, workers - len(running))):
            (done,), running = ray.wait(running)
            yield from ray.get(done)
    finally:
        for reference in running:
            ray.cancel(reference)


def _play_part(
    pickled: bytes, access: Access, part: pb.EpisodeList, first: int
) -> list[pb.Episode]:
    runner: EpisodeRunner = cloudpickle.loads(pickled)
    with lent_access(runner.server.address, access):
        episodes = list(runner(part))
    for episode in episodes:
        episode.index += first
    return episodes


def play_on_ray(
    runner: EpisodeRunner, workers: int, episodes: pb.EpisodeList
) -> Generator[pb.Episode, None, None]:
    seeds = episodes.seeds
    size = min(-(-len(seeds) // workers), _EPISODES_PER_SLOT * runner.num_envs)
    task = _as_task(_play_part, runner.server)
    # Ray itself would give the workers read-only views of the policy's arrays.
    shared = ray.put(cloudpickle.dumps(runner))
    # A worker's machine has neither the files nor the variables that this one reads.
    access = ray.put(find_access(runner.server))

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

    yield from _run_tasks(map(start, range(0, len(seeds), size)), workers)


def _train(server: ServerOptions, job: pb.TrainingJob, **changes: Any) -> pb.JobUpdate:
    request = pb.StartJobRequest(training=job)
    request.training.MergeFrom(pb.TrainingJob(**changes))
    return run_job(server, request)


def _train_one(
    server: ServerOptions, access: Access, job: pb.TrainingJob, number: int, folder: str
) -> list[tuple[Path, bytes]]:
    """Gives the run's files. The two that say that it is finished come last."""
    with tempfile.TemporaryDirectory() as out, lent_access(server.address, access):
        _train(server, job, out=os.fsencode(out), share={"runs": [number]})
        last = [Path(out, folder, "report.html"), Path(out, folder, "resume.xwt")]
        paths = [path for path in Path(out, folder).rglob("*") if path.is_file()]
        paths = [path for path in paths if path not in last] + last
        return [(path.relative_to(out), path.read_bytes()) for path in paths]


def train_on_ray(server: ServerOptions, job: pb.TrainingJob, workers: int) -> pb.JobUpdate:
    """A server here plans the runs, and sums them up once the workers have trained them."""
    with tempfile.TemporaryDirectory() as scratch:
        out = job.out or os.fsencode(scratch)
        unfinished = _train(server, job, out=out, share={}).result.unfinished
        theirs = (
            server if server.address else dataclasses.replace(server, threads=server.threads or 1)
        )
        task = _as_task(_train_one, theirs)
        common = [ray.put(each) for each in (theirs, find_access(server), job)]
        tasks = (task.remote(*common, *run) for run in sorted(unfinished.items()))
        folder = OutFolder(out)
        with folder.held(must_be_empty=False):
            for path, data in _run_tasks(tasks, workers):
                whole = os.path.join(out, os.fsencode(path))
                folder.apply(pb.FileChange(path=whole, data=data, sync=True))
        return _train(server, job, out=out, resume=True)
