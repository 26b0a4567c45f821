"""Races in which the caller drives every player."""

from typing import Any

from xworld._client.config import ConfigLike, layers
from xworld._envs import spaces
from xworld._envs.vector_env import VectorEnv


class RaceEnv(VectorEnv):
    """Many races in lockstep. Actions and results are [games, players, ...].

    A player's `terminated` or `truncated` is set on the step that ends it. Until the race's last
    player is out, its actions are then ignored, its reward is 0 and its observation stays as it is.
    `info["running"]` says who is still in, and `info["place"]` is 0 for those. The step after a
    race's end resets it, unless autoreset is disabled. An agent drives all the players.

    Args:
        num_envs: The number of games.
        config: This and all further arguments but `opponents` are those of `VectorEnv`.
        players: In each game, from 1 to 8. Default: the config's, or else 2.

    Attributes:
        players: In each game.
        player_observation_space: One player's, where `single_observation_space` is one game's.
        player_action_space: One player's, where `single_action_space` is one game's.
    """

    _all_players = True

    def __init__(
        self,
        num_envs: int = 1,
        config: ConfigLike | None = None,
        *,
        players: int | None = None,
        **kwargs: Any,
    ) -> None:
        chosen = None if players is None else {"players": players}
        super().__init__(num_envs, layers({"players": 2}, config, chosen), **kwargs)
        self.players = self.batch_spec.action.shape[0]
        one = spaces.of_one_player(self.batch_spec)
        self.player_observation_space = spaces.observation_space(one)
        self.player_action_space = spaces.action_space(one)
