"""One batch in the form that Tianshou's collectors take in place of their own vector envs."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

import xworld
from xworld._client.arrays import observations, plain
from xworld._client.config import ConfigLike
from xworld._client.shared import Columns
from xworld._envs import games
from xworld._envs.seeds import SeedsLike, seed_for_each, seeds


class VectorEnv:
    """Many games for Tianshou, which steps and resets those that it chooses.

    The arguments are those of `xworld.VectorEnv`. That env is `self.vector_env`.
    """

    is_async = False

    def __init__(self, num_envs: int = 1, config: ConfigLike | None = None, **kwargs: Any) -> None:
        self.vector_env = xworld.VectorEnv(
            num_envs, config, autoreset_mode=gymnasium.vector.AutoresetMode.DISABLED, **kwargs
        )
        self.term_names = self.vector_env.term_names
        self.env_num = self.vector_env.num_envs
        self.observation_space = self.get_env_attr("observation_space")
        self.action_space = self.get_env_attr("action_space")
        self._seeds: list[int | None] = [None] * self.env_num

    def __len__(self) -> int:
        return self.env_num

    def get_env_attr(self, key: str, id: Any = None) -> list[Any]:
        return games.attribute(self.vector_env, key, games.chosen(id, len(self)))

    def seed(self, seed: SeedsLike = None) -> list[int | None]:
        """Seeds each game's next reset. An int is the number of a run, as for `xworld.seeds`."""
        given = plain(seed, "seed")
        self._seeds = seed_for_each(
            seeds(given, len(self)) if isinstance(given, int) else given, len(self)
        )
        return list(self._seeds)

    def reset(
        self, env_id: Any = None, *, seed: int | None = None, options: Any = None
    ) -> tuple[Any, NDArray[Any]]:
        """A `seed` gives game i the seed + i."""
        games.check_no_options(options)
        chosen = games.chosen(env_id, len(self))
        kept = [self._seeds[game] for game in chosen]
        each = kept if seed is None else seed_for_each(seed, len(self), chosen)
        batch = self.vector_env._batch
        if any(one is not None for one in each):
            results = {name: rows[chosen] for name, rows in batch.reset(each, chosen).items()}
        else:
            results = batch.reset_some(chosen, [])
        for game in chosen:
            self._seeds[game] = None
        return _observations(results), self._infos(results, chosen)

    def step(self, action: ArrayLike, id: Any = None) -> tuple[Any, ...]:
        chosen = games.chosen(id, len(self))
        results, _, _ = self.vector_env._batch.step(action, chosen)
        flags = (results[name] for name in ("reward", "terminated", "truncated"))
        return _observations(results), *flags, self._infos(results, chosen)

    def render(self) -> list[Any]:
        return list(self.vector_env.call("render"))

    def close(self) -> None:
        self.vector_env.close()

    def _infos(self, results: Columns, chosen: list[int]) -> NDArray[Any]:
        infos = self.vector_env._info.of_each(results, len(chosen))
        return np.array([info | {"env_id": game} for info, game in zip(infos, chosen, strict=True)])


def _observations(results: Columns) -> Any:
    """Tianshou has a dict for each game, where Gymnasium has one of arrays."""
    if not isinstance(seen := observations(results), dict):
        return seen
    return np.array([observations(results, row) for row in range(len(results["reward"]))])
