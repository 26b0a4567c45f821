"""Has the server play a fixed list of seeds to the end, with an agent or a Python policy."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from xworld import _messages as pb
from xworld._client.arrays import observations
from xworld._client.batch import Batch
from xworld._client.endpoint import ServerOptions
from xworld._envs.vector_env import VectorEnv
from xworld._errors import RequestError, ServerError

Policy: TypeAlias = Callable[[Any], ArrayLike]
AnyVectorEnv: TypeAlias = gymnasium.vector.VectorEnv[Any, Any, Any]
Wrapper: TypeAlias = Callable[[AnyVectorEnv], AnyVectorEnv]


@dataclasses.dataclass(frozen=True)
class Job:
    """All that playing needs but the seeds. It can be sent to another machine."""

    policy: Policy | pb.Agent
    wrappers: Sequence[Wrapper]
    config: pb.Config
    num_envs: int
    server: ServerOptions
    record: bool


class Episode(NamedTuple):
    record: pb.EpisodeRecord
    replay: bytes | None


def play(job: Job, seeds: Sequence[int]) -> Iterator[Episode]:
    """Yields the episodes as they end."""
    if isinstance(job.policy, pb.Agent):
        return play_in_server(job, pb.StartListRequest(seeds=seeds, agents=[job.policy]))
    return _play_policy(job, job.policy, seeds)


def play_in_server(job: Job, start: pb.StartListRequest) -> Iterator[Episode]:
    """With the agents of `start`, in place of the job's policy."""
    race = len(start.seating) > 0
    batch = Batch(job.num_envs, pb.DISABLED, [job.config], job.server, all_players=race)
    with contextlib.closing(batch):
        batch.start_list(start, job.record)
        while not (news := _take_news(batch)).done:
            yield from news.ended
            batch.play_list()
        yield from news.ended


def _play_policy(job: Job, policy: Policy, seeds: Sequence[int]) -> Iterator[Episode]:
    inner = _SeedListEnv(job, seeds)
    envs: AnyVectorEnv = inner
    try:
        for wrapper in job.wrappers:
            envs = wrapper(envs)
        seen, _ = envs.reset()
        while not (news := _take_news(inner._batch)).done:
            yield from news.ended
            if news.started and hasattr(policy, "reset"):
                policy.reset(np.isin(np.arange(job.num_envs), news.started))
            seen, *_ = envs.step(policy(seen))
        yield from news.ended
    finally:
        envs.close()


class _SeedListEnv(VectorEnv):
    """Autoresets take the list's next seed. Slots that get none stand still and cost nothing."""

    def __init__(self, job: Job, seeds: Sequence[int]) -> None:
        super().__init__(job.num_envs, job.config, **dataclasses.asdict(job.server))
        self._record = job.record
        self._seeds = seeds

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        if self._batch.started:
            raise RequestError("a wrapper may not reset the games during an evaluation")
        results = self._batch.start_list(pb.StartListRequest(seeds=self._seeds), self._record)
        return observations(results), self._info.of_all(results)


class _News(NamedTuple):
    ended: list[Episode]
    started: list[int]
    done: bool


def _take_news(batch: Batch) -> _News:
    progress, arrived = batch.take_news()
    if any(each.dropped for each in arrived):
        raise ServerError(
            "the replays under way do not fit the server's buffer; resume with a lower num_envs"
        )
    replays = {file.episode_seed: file.data for each in arrived for file in each.files}
    return _News(
        [Episode(r, replays.get(r.episode_seed)) for each in progress for r in each.ended],
        [slot for each in progress for slot in each.started],
        any(each.done for each in progress),
    )
