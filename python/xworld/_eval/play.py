"""Plays a job's list of episodes in this process: with a Python policy, or as a Ray worker."""

import dataclasses
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from xworld import _messages as pb
from xworld._client.arrays import observations
from xworld._client.job import run_job
from xworld._endpoint import ServerOptions
from xworld._envs.vector_env import VectorEnv
from xworld._errors import RequestError

Policy: TypeAlias = Callable[[Any], ArrayLike]
AnyVectorEnv: TypeAlias = gymnasium.vector.VectorEnv[Any, Any, Any]
Wrapper: TypeAlias = Callable[[AnyVectorEnv], AnyVectorEnv]


@dataclasses.dataclass(frozen=True)
class EpisodeRunner:
    """Holds all that playing needs but the list. It can be sent to another machine."""

    policy: Policy | pb.Agent
    wrappers: Sequence[Wrapper]
    num_envs: int
    server: ServerOptions

    def __call__(self, episodes: pb.EpisodeList) -> Generator[pb.Episode, None, None]:
        """Yields the episodes as they end."""
        if isinstance(self.policy, pb.Agent):
            job = pb.PlayJob(list=episodes, agent=self.policy, num_envs=self.num_envs)
            yield from run_job(self.server, pb.StartJobRequest(play=job)).episodes
            return
        inner = _SeedListEnv(self, episodes)
        envs: AnyVectorEnv = inner
        try:
            for wrapper in self.wrappers:
                envs = wrapper(envs)
            seen, _ = envs.reset()
            while True:
                news = inner.take_progress()
                yield from (episode for each in news for episode in each.episodes)
                if any(each.done for each in news):
                    return
                started = [slot for each in news for slot in each.started]
                if started and hasattr(self.policy, "reset"):
                    self.policy.reset(np.isin(np.arange(self.num_envs), started))
                seen, *_ = envs.step(self.policy(seen))
        finally:
            envs.close()


class _SeedListEnv(VectorEnv):
    """Autoresets take the list's next seed. Slots that get none stand still and cost nothing."""

    def __init__(self, runner: EpisodeRunner, episodes: pb.EpisodeList) -> None:
        super().__init__(runner.num_envs, episodes.config, **dataclasses.asdict(runner.server))
        self._episodes = episodes

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        if self._batch.started:
            raise RequestError("a wrapper may not reset the games during an evaluation")
        results = self._batch.start_list(self._episodes)
        return observations(results), self._info.of_all(results)

    def take_progress(self) -> list[pb.Progress]:
        session = self._batch.session
        taken, session.progress = session.progress or [], []
        return taken
