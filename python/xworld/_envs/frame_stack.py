"""The last few observations of each game."""

import io
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from xworld._client import checkpoint
from xworld._client.arrays import GamesLike, check_int32, indices, observations
from xworld._client.batch import States
from xworld._endpoint import PathLike
from xworld._envs.info import Step
from xworld._envs.seeds import reset_mask
from xworld._envs.spaces import repeated
from xworld._errors import RequestError

# These attributes of the env give no observations, so they need no stacks.
_PASSED_ON = {
    "advise",
    "batch_spec",
    "configure",
    "draining",
    "get_attr",
    "get_state",
    "max_episode_steps",
    "record",
    "render_games",
    "set_opponents",
    "stop_recording",
    "term_names",
}
_Parts = dict[str | None, NDArray[Any]]  # An observation that is no dict has the key None.


class FrameStack(gymnasium.vector.VectorWrapper):
    """Gives each game's last `k` observations, the oldest first, along a new second axis.

    A stack never holds frames of two episodes: a new one starts as `k` copies of its first. So does
    that of a game whose state is set through this wrapper.
    """

    env: Any

    def __init__(self, envs: gymnasium.vector.VectorEnv[Any, Any, Any], k: int) -> None:
        self.k = check_int32(k, "k")
        if self.k < 1:
            raise RequestError(f"k must be at least 1, not {k}")
        if getattr(envs.unwrapped, "_all_players", False):
            raise RequestError("FrameStack takes one player in each game, and so no RaceEnv")
        super().__init__(envs)
        self.autoreset_mode = envs.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self.single_observation_space = repeated(envs.single_observation_space, self.k)
        self.observation_space = repeated(self.single_observation_space, self.num_envs)
        self._rings: _Parts = {}
        # These are changed in place, as the rings are, since a copy may share them.
        self._newest = np.zeros((), int)
        self._ended = np.zeros(self.num_envs, np.bool_)  # These games have yet to be reset.

    def __getattr__(self, name: str) -> Any:
        if name not in _PASSED_ON:
            raise AttributeError(f"FrameStack has no attribute {name!r}")
        return getattr(self.unwrapped, name)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_observation_space": None}  # See VectorEnv.__getstate__.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.observation_space = repeated(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        mask = reset_mask(options, self.num_envs)
        seen, info = self.env.reset(seed=seed, options=options)
        return self._restart(seen, ... if mask is None else mask), info

    def step(self, actions: ArrayLike) -> Step:
        return self._push(*self.env.step(actions))

    def send(self, actions: ArrayLike) -> None:
        self._env_method("send")(actions)

    def recv(self) -> Step:
        return self._push(*self._env_method("recv")())

    def set_state(self, states: States, *, keep_reward: bool = True) -> Any:
        seen = self._env_method("set_state")(states, keep_reward=keep_reward)
        games = indices(list(states), self.num_envs) if isinstance(states, Mapping) else ...
        return self._after_set_state(seen, games)

    def fork(self, source: int, games: GamesLike = None, *, redraw: bool = False) -> Any:
        """The copies get the source's stack."""
        chosen = None if games is None else indices(games, self.num_envs)
        seen = self._env_method("fork")(source, chosen, redraw=redraw)
        for rows in (self._ended, *self._rings.values()):
            rows[... if chosen is None else chosen] = rows[int(source)]
        return self._restart(seen, [])

    def call(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """A single env's results have no stacks, but those of new episodes start anew."""
        envs: Any = self.unwrapped
        if name not in {"reset", "set_state"}:
            return envs.call(name, *args, **kwargs)
        results = self._env_method("call")(name, *args, **kwargs)
        self._after_set_state(observations(envs._batch.observe()), ...)
        return results

    def save_checkpoint(self, path: PathLike) -> None:
        """The file holds the stacks too."""
        envs: Any = self.unwrapped
        stacks = io.BytesIO()
        parts: dict[str, Any] = {str(key): part for key, part in _parts(self._stacks(None)).items()}
        np.savez(stacks, **parts)
        checkpoint.write(path, checkpoint.with_stacks(envs._batch.save(), stacks.getvalue()))

    def load_checkpoint(self, path: PathLike) -> tuple[Any, dict[str, Any]]:
        """The stacks start anew if the file has none of their shape and type."""
        seen, info = self._env_method("load_checkpoint")(path)
        self._after_set_state(seen, ...)
        self._newest[...] = self.k - 1
        stacks = checkpoint.stacks_in(path)
        saved = np.load(io.BytesIO(stacks)) if stacks else {}
        for key, ring in self._rings.items():
            part = saved.get(str(key))
            if part is not None and (part.shape, part.dtype) == (ring.shape, ring.dtype):
                ring[...] = part
        return self._stacks(None), info

    def _env_method(self, name: str) -> Any:
        if not hasattr(self.env, name):
            raise RequestError(f"{name} needs FrameStack directly around the env, not {self.env}")
        return getattr(self.env, name)

    def _after_set_state(self, seen: Any, games: Any) -> Any:
        stacks = self._restart(seen, games)
        now = self.env._batch.observe()  # A state may have ended already.
        self._ended[:] = now["terminated"] | now["truncated"]
        return stacks

    def _push(self, seen: Any, rewards: Any, terminated: Any, truncated: Any, info: Any) -> Step:
        self._newest[...] = (self._newest + 1) % self.k
        done = terminated | truncated
        if "final_obs" in info:
            info = info | {"final_obs": info["final_obs"].copy()}
            for game in np.flatnonzero(done).tolist():
                self._set_newest(info["final_obs"][game], game)
                info["final_obs"][game] = self._stacks(game)
        self._set_newest(seen, slice(None))
        same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        stacks = self._restart(seen, self._ended | (done & same_step))
        self._ended[:] = done & (not same_step)
        return stacks, rewards, terminated, truncated, info

    def _set_newest(self, seen: Any, games: Any) -> None:
        parts = _parts(seen)
        for key, ring in self._rings.items():
            ring[games, int(self._newest)] = parts[key]

    def _restart(self, seen: Any, games: Any) -> Any:
        for key, part in _parts(seen).items():
            if key not in self._rings:
                self._rings[key] = np.repeat(part[:, np.newaxis], self.k, axis=1)
            self._rings[key][games] = part[games][:, np.newaxis]
        self._ended[games] = False
        return self._stacks(None)

    def _stacks(self, game: int | None) -> Any:
        order = (np.arange(self.k) + self._newest + 1) % self.k
        stacks = {
            key: ring.take(order, axis=1) if game is None else ring[game].take(order, axis=0)
            for key, ring in self._rings.items()
        }
        return stacks.get(None, stacks)


def _parts(seen: Any) -> _Parts:
    return seen if isinstance(seen, dict) else {None: seen}
