"""Gymnasium's vector env over one batch."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from xworld import _messages as pb
from xworld._client import arrays, checkpoint
from xworld._client.agents import AgentLike, as_agents
from xworld._client.arrays import GamesLike, observations
from xworld._client.batch import Batch, States
from xworld._client.config import ConfigLike
from xworld._client.recording import Recording
from xworld._client.shared import Columns
from xworld._endpoint import PathLike, ServerOptions
from xworld._envs import copying, spaces
from xworld._envs import games as each_game
from xworld._envs.info import Info, Step
from xworld._envs.painter import RENDER_MODES, Painter
from xworld._envs.rollout import Rollout, make_rollout
from xworld._envs.seeds import SeedsLike, check_seed, reset_mask, seed_for_each
from xworld._envs.step_limit import first_step_limit

if TYPE_CHECKING:
    from xworld._envs.xla import Xla


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many games in lockstep. Use one from one thread at a time.

    Args:
        num_envs: The number of games, up to 1,048,576.
        config: A preset's name, the path of a .json or .textproto file, or a dict. A list of
            those is applied in order.
        address: "HOST:PORT" of a running `xworld serve`, perhaps after "tls://" or "plaintext://".
            Without it the env starts its own server.
        threads: The threads of the env's own server. Default: one for each core.
        token_file: Holds the server's token. Default: the variable XWORLD_TOKEN.
        tls_ca: A PEM file of certificates to trust. Default: XWORLD_TLS_CA, or else gRPC's own.
        reconnect_seconds: How long to keep trying when the server is lost. Default: 600, but 3 if
            its machine says that nothing listens there any more.
        compress: Compresses pixels on the wire, without loss.
        autoreset_mode: Any of Gymnasium's three.
        max_episode_steps: Sets the config's `max_frames` to this many steps. -1 leaves it alone.
        render_mode: "rgb_array" for `render()` to give pictures.
        render_size: The (width, height) of those pictures, each from 16 to 4096.
        render_view: "chase", "driver" or "top".
        info_keys: The info that is sent and returned. Default: all.
        opponents: Up to seven agents, which the server drives. They make each episode a race, which
            ends when the learner is out.

    Attributes:
        batch_spec: The server's description of the batch, with its whole config.
        observation_names: The name of each element of the state observation.
        term_names: The name of each column of `info["terms"]`.
        max_episode_steps: The steps after which an episode is truncated, until `configure` says
            otherwise.
    """

    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    _all_players = False

    def __init__(
        self,
        num_envs: int = 1,
        config: ConfigLike | None = None,
        *,
        address: str | None = None,
        threads: int | None = None,
        token_file: PathLike | None = None,
        tls_ca: PathLike | None = None,
        reconnect_seconds: float | None = None,
        compress: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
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
        mode = AutoresetMode(autoreset_mode)
        autoreset: Any = pb.Autoreset.Value(mode.name)
        server = ServerOptions(address, threads, token_file, tls_ca, reconnect_seconds, compress)
        self._batch = Batch(
            num_envs,
            autoreset,
            (_base_config, config),
            server,
            info_keys=info_keys,
            all_players=self._all_players,
            opponents=() if opponents is None else as_agents(opponents, "opponents"),
        )
        self._info = Info(self._batch.spec)
        self.autoreset_mode = mode
        self._spec: EnvSpec | None = None
        self.metadata = Painter.metadata(self._batch) | {"autoreset_mode": mode}
        self.batch_spec = self._batch.spec
        self.observation_names = arrays.observation_names(self.batch_spec)
        self.term_names = list(arrays.TERM_NAMES)
        self.num_envs = self._batch.size
        self.single_observation_space = spaces.observation_space(self.batch_spec)
        self.single_action_space = spaces.action_space(self.batch_spec)
        self.observation_space = spaces.repeated(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.max_episode_steps = first_step_limit(self._batch, max_episode_steps)

    __copy__ = copying.shallow_copy

    def __getstate__(self) -> dict[str, Any]:
        # The space's bounds are broadcast, and a pickle would hold every element of them.
        return copying.to_pickle(self) | {"observation_space": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        copying.from_pickle(self, state)
        self.observation_space = spaces.repeated(self.single_observation_space, self.num_envs)

    @property
    def spec(self) -> EnvSpec | None:
        """What Gymnasium made the env from, with the env's own step limit."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and dataclasses.replace(spec, max_episode_steps=self.max_episode_steps)

    def reset(
        self, *, seed: SeedsLike = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts new episodes in all games, or in those of `options["reset_mask"]`.

        `seed` is an int, which gives game i the seed + i, or one seed or None for each game.
        """
        mask = reset_mask(options, self.num_envs)
        games = None if mask is None else np.flatnonzero(mask).tolist()
        results = self._batch.reset(seed_for_each(seed, self.num_envs, games), games)
        if mask is None:
            info = self._info.of_all(results)
        else:
            info = self._info.of_some({key: results[key][games] for key in self._info.keys}, mask)
        if hasattr(seed, "__index__") and np.ndim(seed) == 0:  # type: ignore[arg-type]
            super().reset(seed=check_seed(seed))
        return observations(results), info

    def step(self, actions: ArrayLike) -> Step:
        self._check_started()
        results, finals, _ = self._batch.step(actions)
        return self._info.step(results, finals)

    def send(self, actions: ArrayLike) -> None:
        """Starts a step and returns at once. At most two may be in flight."""
        self._check_started()
        self._batch.send_step(actions)

    def rollout(self, agent: AgentLike, steps: int, *, temperature: float = 0.0) -> Rollout:
        """Lets an agent play in the server, with the effect of that many calls of `step`.

        Args:
            agent: A built-in's name, the path of an .xww or .onnx file, or such a file's bytes.
            steps: As many as make a reply of at most 2 GB.
            temperature: Discrete actions are drawn from softmax(scores / temperature). Continuous
                ones get Gaussian noise of this deviation. 0 is greedy.
        """
        self._check_started()
        rollout: Rollout = self._step_or_rollout(*self._batch.rollout(agent, steps, temperature))
        return rollout

    def send_rollout(self, agent: AgentLike, steps: int, *, temperature: float = 0.0) -> None:
        """Starts a rollout and returns at once. It counts as one step in flight."""
        self._check_started()
        self._batch.send_rollout(agent, steps, temperature)

    def recv(self) -> Any:
        """Waits for the oldest call in flight, and returns what `step` or `rollout` would have."""
        return self._step_or_rollout(*self._batch.receive())

    def xla(self) -> "Xla":
        """Gives `handle, recv, send, step`, which work under JAX's `jit` and `lax.scan`.

        `step(handle, actions)` and `recv(handle)` return the handle and what `step` would, as JAX's
        arrays. `send(handle, actions)` returns the handle. Each call happens once, and in order.
        """
        from xworld._envs.xla import make_xla

        self._check_started()
        return make_xla(self._batch, self._info)

    def _step_or_rollout(
        self, results: Columns, finals: Columns, episodes: list[pb.EpisodeRecord] | None
    ) -> Any:
        if episodes is None:
            return self._info.step(results, finals)
        same_step = self.batch_spec.autoreset == pb.SAME_STEP
        return make_rollout(results, finals, episodes, self._info.keys, same_step)

    @overload
    def get_state(
        self, games: GamesLike = None, *, packed: Literal[False] = False
    ) -> list[pb.GameState]: ...
    @overload
    def get_state(self, games: GamesLike = None, *, packed: Literal[True]) -> list[bytes]: ...
    def get_state(self, games: GamesLike = None, *, packed: bool = False) -> list[Any]:
        """Returns exact snapshots of `games` (indices or a mask), or of all.

        With `packed`, each is a serialised `GameState`. `set_state` takes those too, and sooner.
        """
        return self._batch.get_packed_states(games) if packed else self._batch.get_state(games)

    def set_state(self, states: States, *, keep_reward: bool = True) -> Any:
        """Puts states in the given slots, or one in each. Returns all games' observations.

        Each slot keeps its opponents, and its reward weights unless `keep_reward` is false. A state
        holds no agent's memory, so those start afresh.
        """
        return observations(self._batch.set_state(states, keep_reward))

    def fork(self, source: int, games: GamesLike = None, *, redraw: bool = False) -> Any:
        """Copies game `source` into `games`, or all others. Returns the whole batch's observations.

        The copies get its opponents, and the agents' memories of it. With `redraw` each copy gets
        randomness of its own from here on.
        """
        return observations(self._batch.fork(source, games, redraw))

    def configure(
        self, config: ConfigLike | None = None, games: GamesLike = None, *, tag: int | None = None
    ) -> None:
        """Changes the given keys for `games`, or all, from each game's next episode on.

        Those episodes show `tag` in their info.
        """
        self._batch.configure(config, games, tag)

    def set_opponents(self, opponents: Sequence[AgentLike], games: GamesLike = None) -> None:
        """Replaces the opponents of `games`, or all, from each game's next race on."""
        self._batch.set_opponents(as_agents(opponents, "opponents"), games)

    def record(
        self, folder: PathLike, games: GamesLike = None, *, buffer_bytes: int | None = None
    ) -> Recording:
        """Saves a replay of each episode of `games`, or all, until `stop_recording()` or `close()`.

        `buffer_bytes` bounds the server's memory for the episodes under way. By default it has
        room for two of each game's longest, from 16 MiB to 1 GiB.
        """
        return self._batch.record(folder, games, buffer_bytes)

    def stop_recording(self) -> None:
        """Also saves the episodes under way, as far as they have got."""
        self._batch.stop_recording()

    def save_checkpoint(self, path: PathLike) -> None:
        """Saves every game, with its later seeds and settings, its opponents and agents' memories.

        The file is replaced atomically.
        """
        checkpoint.write(path, self._batch.save())

    def load_checkpoint(self, path: PathLike) -> tuple[Any, dict[str, Any]]:
        """Goes on from a checkpoint, bit for bit. Returns the observations and info, like `reset`.

        The saved env must have had the same number of games, autoreset mode, rules version, frame
        skip, action space and players. Its opponents replace this env's.
        """
        results = self._batch.load_checkpoint(path)
        return observations(results), self._info.of_all(results)

    @property
    def draining(self) -> bool:
        """Whether a step has shown that the server is shutting down."""
        return self._batch.session.draining

    def advise(self, agent: AgentLike = "scripted") -> NDArray[Any]:
        """Returns the actions that an agent would take now."""
        return self._batch.advise(agent)

    def render(self) -> tuple[Any, ...] | None:
        """Returns a picture for people of every game. See `render_games` for a few."""
        pictures = self._painter.render(self._batch)
        return None if pictures is None else tuple(pictures)

    def render_games(self, games: GamesLike = None, *, player: int = 0) -> NDArray[np.uint8]:
        """Returns pictures for people, as an array of games x height x width x RGB.

        In a race they follow `player` while it is in, and then the leader.
        """
        return self._painter.paint(self._batch, games, player)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Gives a single env's attribute, or its method's result, for each game."""
        if not each_game.is_method(name):
            return tuple(each_game.attribute(self, name, list(range(self.num_envs))))
        return tuple(each_game.call(self, name, list(range(self.num_envs)), *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close()

    def __del__(self) -> None:
        """Gymnasium's would close the batch, which a copy may share. The batch closes itself."""

    def _check_started(self) -> None:
        if not self._batch.started:
            raise gymnasium.error.ResetNeeded("call reset() before the first step")
