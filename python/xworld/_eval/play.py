"""Plays a fixed list of seeds to the end with a Python policy."""

import collections
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from xworld import _messages as pb
from xworld._client.arrays import observations
from xworld._client.endpoint import ServerOptions
from xworld._client.shared import Columns
from xworld._envs.info import Step
from xworld._envs.vector_env import VectorEnv
from xworld._errors import RequestError, ServerError

Policy: TypeAlias = Callable[[Any], ArrayLike]
AnyVectorEnv: TypeAlias = gymnasium.vector.VectorEnv[Any, Any, Any]
Wrapper: TypeAlias = Callable[[AnyVectorEnv], AnyVectorEnv]


@dataclasses.dataclass(frozen=True)
class Job:
    """All that playing needs but the seeds. It can be sent to another machine."""

    policy: Policy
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
    inner = _SeedListEnv(job, seeds)
    envs: AnyVectorEnv = inner
    try:
        for wrapper in job.wrappers:
            envs = wrapper(envs)
        seen, _ = envs.reset()
        left = len(seeds)
        while left > 0:
            if inner.fresh.any():
                fresh, inner.fresh = inner.fresh, np.zeros_like(inner.fresh)
                if hasattr(job.policy, "reset"):
                    job.policy.reset(fresh)
            seen, *_ = envs.step(job.policy(seen))
            while inner.finished:
                left -= 1
                yield inner.finished.popleft()
    finally:
        envs.close()


class _SeedListEnv(VectorEnv):
    """Autoresets take the list's next seed. Slots that get none stand still and cost nothing."""

    def __init__(self, job: Job, seeds: Sequence[int]) -> None:
        super().__init__(job.num_envs, job.config, **dataclasses.asdict(job.server))
        self.fresh = np.zeros(self.num_envs, np.bool_)  # Started since the policy was last told.
        self.finished: collections.deque[Episode] = collections.deque()
        self._record = job.record
        self._waiting = collections.deque(seeds)
        self._playing = np.zeros(self.num_envs, np.bool_)
        self._last: Columns = {}

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        if self._last:
            raise RequestError("a wrapper may not reset the games during an evaluation")
        if self._record:
            self._batch.collect_replays()
        self._last = self._batch.reset([0] * self.num_envs)
        self._refill(np.arange(self.num_envs), self._last)
        return observations(self._last), self._info.of_all(self._last)

    def step(self, actions: ArrayLike) -> Step:
        actions = self._batch.check_actions(actions)
        playing = np.flatnonzero(self._playing)
        if len(playing) == self.num_envs:
            results, _ = self._batch.step(actions)
        else:
            results = {name: column.copy() for name, column in self._last.items()}
            for name in ("reward", "terminated", "truncated"):
                results[name][:] = 0
            _scatter(self._batch.step(actions[playing], playing.tolist())[0], playing, results)
            self._refill(np.flatnonzero(~self._playing), results)
        self._collect(np.flatnonzero(results["terminated"] | results["truncated"]).tolist())
        self._last = results
        return self._info.step(results, {})

    def _refill(self, idle: Any, results: Columns) -> None:
        slots = idle[: len(self._waiting)]
        if len(slots) > 0:
            seeds = [self._waiting.popleft() for _ in slots]
            _scatter(self._batch.reset_some(slots.tolist(), seeds), slots, results)
            self._playing[slots] = self.fresh[slots] = True

    def _collect(self, ended: list[int]) -> None:
        if not ended:
            return
        self._playing[ended] = False
        replays: dict[int, bytes] = {}
        for arrived in self._batch.take_replays():
            if arrived.dropped:
                raise ServerError(
                    "the replays under way do not fit the server's buffer; "
                    "resume with a lower num_envs"
                )
            replays.update((file.game, file.data) for file in arrived.files)
        for slot, state in zip(ended, self._batch.get_state(ended), strict=True):
            record = pb.EpisodeRecord(
                episode_seed=state.episode_seed,
                score=state.score,
                ending=state.ending,
                last_frame=state.frame,
                contacts=state.contacts,
                last_contact=state.last_contact if state.HasField("last_contact") else None,
            )
            self.finished.append(Episode(record, replays.get(slot)))


def _scatter(rows: Columns, slots: Any, results: Columns) -> None:
    for name, column in results.items():
        column[slots] = rows[name]
