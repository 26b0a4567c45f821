"""One race behind PettingZoo's parallel API. It needs: pip install "xworld[pettingzoo]"."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Dict, flatten_space
from numpy.typing import NDArray

from xworld._client.config import ConfigLike
from xworld._envs import spaces
from xworld._envs.race_env import RaceEnv
from xworld._envs.step_limit import set_step_limit
from xworld._errors import RequestError

try:
    import pettingzoo
except ImportError as error:
    raise ImportError("xworld.pettingzoo needs PettingZoo: pip install pettingzoo") from error


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Its agents are "player_0" and so on. Each step is a round trip; `RaceEnv` is far faster.

    The arguments are those of `xworld.RaceEnv`, whose `max_episode_steps` is also called
    `max_cycles`. That env is `self.race_env`. Pictures follow the first player that is still in.
    """

    def __init__(
        self,
        config: ConfigLike | None = None,
        *,
        players: int | None = None,
        max_cycles: int | None = None,
        **kwargs: Any,
    ) -> None:
        if max_cycles is None:
            max_cycles = kwargs.get("max_episode_steps")
        if kwargs.setdefault("max_episode_steps", max_cycles) != max_cycles:
            raise RequestError("max_cycles and max_episode_steps are one limit, but they differ")
        if kwargs.get("address") is None:
            kwargs.setdefault("threads", 1)
        disabled = gymnasium.vector.AutoresetMode.DISABLED
        self.race_env = RaceEnv(1, config, players=players, autoreset_mode=disabled, **kwargs)
        self.possible_agents = [f"player_{p}" for p in range(self.race_env.players)]
        self.agents: list[str] = []
        self.term_names = self.race_env.term_names
        self.render_mode = self.race_env.render_mode
        self.metadata = {"name": "xworld_race_v0", "is_parallelizable": True} | {
            key: self.race_env.metadata[key] for key in ("render_modes", "render_fps")
        }
        # Each agent has spaces of its own, so that seeding one leaves the others alone.
        one = spaces.of_one_player(self.race_env.batch_spec)
        self.observation_spaces = {a: spaces.observation_space(one) for a in self.possible_agents}
        self.action_spaces = {a: spaces.action_space(one) for a in self.possible_agents}
        joint = self.race_env.single_observation_space
        self.state_space = flatten_space(joint["state"] if isinstance(joint, Dict) else joint)

    @property
    def max_cycles(self) -> int:
        """A race is truncated after this many steps. A new value applies from the next race on."""
        return self.race_env.max_episode_steps

    @max_cycles.setter
    def max_cycles(self, steps: int) -> None:
        self.race_env.max_episode_steps = set_step_limit(self.race_env._batch, steps)

    @property
    def np_random(self) -> np.random.Generator:
        """`reset` seeds this generator, which is for wrappers. The race draws nothing from it."""
        return self.race_env.np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.race_env.np_random = generator

    def state(self) -> NDArray[Any]:
        """Joins all the players' state observations, or else their pixels, into one vector."""
        results = self.race_env._batch.observe()
        return results["state" if "state" in results else "pixels"].flatten()

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Ignores `options`, since PettingZoo wants any to be accepted."""
        seen, info = self.race_env.reset(seed=seed)
        self.agents = list(self.possible_agents)
        return self._by_agent(seen), self._infos(info)

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """It needs an action for each of `agents`, and ignores those of players that are out."""
        if not self.agents and not actions and self.race_env._batch.started:
            return {}, {}, {}, {}, {}  # SuperSuit's black_death needs this to see the end.
        if not self.agents:
            raise gymnasium.error.ResetNeeded("no player is in a race; call reset()")
        if unknown := [agent for agent in actions if agent not in self.possible_agents]:
            raise RequestError(f"unknown agents {unknown}; there are {self.possible_agents}")
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise RequestError(f"there is no action for {', '.join(missing)}")
        ignored = np.zeros_like(actions[self.agents[0]])
        row = [actions[a] if a in self.agents else ignored for a in self.possible_agents]
        seen, *columns, info = self.race_env.step([row])
        rewards, terminated, truncated = (self._by_agent(column.tolist()) for column in columns)
        results = self._by_agent(seen), rewards, terminated, truncated, self._infos(info)
        self.agents = [a for a in self.agents if not (terminated[a] or truncated[a])]
        return results

    def render(self) -> Any:
        if self.render_mode is None:
            return self.race_env.render()
        player = self.possible_agents.index(self.agents[0]) if self.agents else 0
        return self.race_env.render_games(player=player)[0]

    def close(self) -> None:
        self.race_env.close()

    def _by_agent(self, values: Any) -> dict[str, Any]:
        def of(player: int) -> Any:
            if isinstance(values, dict):
                return {key: column[0][player] for key, column in values.items()}
            return values[0][player]

        return {a: of(p) for p, a in enumerate(self.possible_agents) if a in self.agents}

    def _infos(self, info: dict[str, Any]) -> dict[str, Any]:
        keys = self.race_env._info.keys
        return self._by_agent({k: info[k] if k == "terms" else info[k].tolist() for k in keys})


parallel_env = ParallelEnv
