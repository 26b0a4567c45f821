"""Stable-Baselines3's VecEnv over one batch. It needs the extra: pip install "xworld[sb3]"."""

import time
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from xworld._client.config import ConfigLike
from xworld._envs import games
from xworld._envs.seeds import seeds
from xworld._envs.vector_env import VectorEnv

try:
    from stable_baselines3.common import vec_env
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn
except ImportError as error:
    raise ImportError(
        "xworld.sb3 needs Stable-Baselines3: pip install stable-baselines3"
    ) from error


class VecEnv(vec_env.VecEnv):
    """Many games for Stable-Baselines3. It reports finished episodes as `Monitor` would.

    The arguments are those of `xworld.VectorEnv`. That env is `self.vector_env`.
    """

    def __init__(self, num_envs: int = 1, config: ConfigLike | None = None, **kwargs: Any) -> None:
        self.vector_env = VectorEnv(
            num_envs, config, autoreset_mode=gymnasium.vector.AutoresetMode.SAME_STEP, **kwargs
        )
        self._attributes: dict[str, dict[int, Any]] = {}
        super().__init__(
            self.vector_env.num_envs,
            self.vector_env.single_observation_space,
            self.vector_env.single_action_space,
        )
        self.metadata = self.vector_env.metadata
        self.term_names = self.vector_env.term_names
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, dtype=np.int64)
        self._created = time.monotonic()

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Takes `seed` as the number of a run, as `xworld.seeds` does, for the next reset."""
        self._seeds = list(
            seeds(int(np.random.randint(2**31)) if seed is None else seed, self.num_envs)
        )
        return self._seeds

    def reset(self) -> Any:
        for options in self._options:
            games.check_no_options(options)
        seen, info = self.vector_env.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self.vector_env._info.of_each(info, self.num_envs)
        self._returns[:] = 0
        self._lengths[:] = 0
        return seen

    def step_async(self, actions: NDArray[Any]) -> None:
        # Sending now would leave a step in flight if step_wait were interrupted.
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        seen, rewards, terminated, truncated, info = self.vector_env.step(self._actions)
        dones = terminated | truncated
        infos = self.vector_env._info.of_each(info, self.num_envs, **{"TimeLimit.truncated": False})
        keys = self.vector_env._info.keys
        if dones.any():
            last = self.vector_env._info.of_each(info["final_info"], self.num_envs)
        self._returns += rewards
        self._lengths += 1
        for game in np.flatnonzero(dones):
            # The terms and the cost are those of the step that ended.
            first = {key: infos[game][key] * (key not in {"terms", "cost"}) for key in keys}
            self.reset_infos[game] = first
            infos[game] = last[game] | {
                "TimeLimit.truncated": bool(truncated[game]),
                "terminal_observation": info["final_obs"][game],
                "episode": {
                    "r": float(self._returns[game]),
                    "l": int(self._lengths[game]),
                    "t": time.monotonic() - self._created,
                },
            }
        self._returns[dones] = 0
        self._lengths[dones] = 0
        return seen, rewards, dones, infos

    def get_images(self) -> list[NDArray[Any] | None]:
        return list(self.vector_env.render_games(None))

    def close(self) -> None:
        self.vector_env.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        chosen, own = games.chosen(indices, self.num_envs), self._attributes.get(attr_name, {})
        others = [game for game in chosen if game not in own]
        values = games.attribute(self.vector_env, attr_name, others) if others else []
        found = dict(zip(others, values, strict=True)) | own
        return [found[game] for game in chosen]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Only `get_attr` sees this, as on a wrapper. To change a game, call its `configure`."""
        chosen = games.chosen(indices, self.num_envs)
        self._attributes.setdefault(attr_name, {}).update(dict.fromkeys(chosen, value))

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Calls a single env's method, such as `configure`, for the chosen games."""
        chosen = games.chosen(indices, self.num_envs)
        results = games.call(self.vector_env, method_name, chosen, *args, **kwargs)
        if method_name == "reset":
            self._returns[chosen] = self._lengths[chosen] = 0
        return results

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [issubclass(Monitor, wrapper_class) for _ in games.chosen(indices, self.num_envs)]
