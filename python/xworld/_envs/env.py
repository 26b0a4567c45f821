"""Gymnasium's single env."""

import dataclasses
import enum
import sys
from collections.abc import Sequence
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from xworld import _messages as pb
from xworld._client import arrays
from xworld._client.agents import AgentLike, as_agents
from xworld._client.arrays import observations
from xworld._client.batch import Batch
from xworld._client.config import ConfigLike
from xworld._client.recording import Recording
from xworld._endpoint import PathLike, ServerOptions
from xworld._envs import copying, spaces
from xworld._envs.info import Info
from xworld._envs.painter import RENDER_MODES, Painter
from xworld._envs.seeds import check_seed
from xworld._envs.step_limit import asked_of_make, first_step_limit
from xworld._errors import RequestError


class Ending(enum.IntEnum):
    """The values of `info["ending"]`."""

    RUNNING = pb.RUNNING
    TIME_LIMIT = pb.TIME_LIMIT
    RIVAL = pb.RIVAL
    METEOR = pb.METEOR
    EDGE = pb.EDGE
    HOLE = pb.HOLE
    PLAYER = pb.PLAYER
    LEFT_BEHIND = pb.LEFT_BEHIND


class Env(gymnasium.Env[Any, Any]):
    """One game. Each step is a round trip to the server, so train with `VectorEnv`.

    The arguments and attributes are those of `VectorEnv`, but a private server has one thread.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 15}  # noqa: RUF012

    def __init__(
        self,
        config: ConfigLike | None = None,
        *,
        address: str | None = None,
        threads: int | None = None,
        token_file: PathLike | None = None,
        tls_ca: PathLike | None = None,
        reconnect_seconds: float | None = None,
        compress: bool = False,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        render_size: tuple[int, int] = (640, 360),
        render_view: str = "chase",
        info_keys: Sequence[str] | None = None,
        opponents: Sequence[AgentLike] | None = None,
        _base_config: ConfigLike | None = None,
    ) -> None:
        self._painter = Painter(render_mode, render_size, render_view)
        self.render_mode = render_mode
        if address is None and threads is None:
            threads = 1
        server = ServerOptions(address, threads, token_file, tls_ca, reconnect_seconds, compress)
        self._batch = Batch(
            1,
            pb.DISABLED,
            (_base_config, config),
            server,
            info_keys=info_keys,
            opponents=() if opponents is None else as_agents(opponents, "opponents"),
        )
        self._info = Info(self._batch.spec)
        self.metadata = Painter.metadata(self._batch)
        self.batch_spec = self._batch.spec
        self.observation_names = arrays.observation_names(self.batch_spec)
        self.term_names = list(arrays.TERM_NAMES)
        self.observation_space = spaces.observation_space(self.batch_spec)
        self.action_space = spaces.action_space(self.batch_spec)
        self.max_episode_steps = first_step_limit(self._batch, max_episode_steps)
        self._spec: EnvSpec | None = None

    __copy__ = copying.shallow_copy
    __getstate__ = copying.to_pickle
    __setstate__ = copying.from_pickle

    @property
    def spec(self) -> EnvSpec | None:
        """What Gymnasium made the env from, with the env's own step limit."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self.max_episode_steps = first_step_limit(self._batch, asked_of_make(sys._getframe(1)))
        self._spec = spec and dataclasses.replace(spec, max_episode_steps=self.max_episode_steps)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode. `options` may have a `config`, which it passes to `configure`."""
        if unknown := sorted((options or {}).keys() - {"config"}):
            raise RequestError(f"unknown reset options {unknown}; there is only 'config'")
        seed = None if seed is None else check_seed(seed)
        if options:
            self.configure(options["config"])
        super().reset(seed=seed)
        results = self._batch.reset([seed])
        return observations(results, 0), self._info.of_one(results)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        array = arrays.as_array(action, "an action")
        if array.shape not in (self.action_space.shape, self.action_space.shape or (1,)):
            raise RequestError(
                f"an action must have shape {self.action_space.shape}, not {array.shape}"
            )
        results = self._batch.step_one(array)
        return (
            observations(results, 0),
            results["reward"].item(),
            results["terminated"].item(),
            results["truncated"].item(),
            self._info.of_one(results),
        )

    def get_state(self) -> pb.GameState:
        """Returns an exact snapshot."""
        return self._batch.get_state(None)[0]

    def set_state(self, state: pb.GameState, *, keep_reward: bool = True) -> Any:
        """Continues from `state`, and returns its observation. See `VectorEnv.set_state`."""
        return observations(self._batch.set_state([state], keep_reward), 0)

    def configure(self, config: ConfigLike | None = None, *, tag: int | None = None) -> None:
        """Changes the given keys from the next episode on."""
        self._batch.configure(config, None, tag)

    def set_opponents(self, opponents: Sequence[AgentLike]) -> None:
        """Replaces the opponents from the next race on."""
        self._batch.set_opponents(as_agents(opponents, "opponents"), None)

    def record(self, folder: PathLike, *, buffer_bytes: int | None = None) -> Recording:
        """Saves a replay of each episode, until `stop_recording()` or `close()`."""
        return self._batch.record(folder, None, buffer_bytes)

    def stop_recording(self) -> None:
        """Also saves the episode under way, as far as it has got."""
        self._batch.stop_recording()

    def advise(self, agent: AgentLike = "scripted") -> Any:
        """Returns the action that an agent would take now."""
        return self._batch.advise(agent)[0]

    def render(self) -> Any:
        pictures = self._painter.render(self._batch)
        return None if pictures is None else pictures[0]

    def close(self) -> None:
        self._batch.close()
