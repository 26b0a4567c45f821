"""Pickles and copies of the envs. A pickle holds plain values, and names nothing private."""

import dataclasses
from typing import Any

from xworld import _messages as pb
from xworld._client.batch import Batch
from xworld._endpoint import ServerOptions
from xworld._envs.info import Info
from xworld._envs.painter import Painter


def share(env: Any) -> Any:
    """Another name for the same games."""
    other = object.__new__(type(env))
    vars(other).update(vars(env))
    return other


def get_state(env: Any) -> dict[str, Any]:
    state = dict(vars(env))
    batch, info = state["_batch"], state.pop("_info")
    state["_painter"] = env._painter.arguments
    lineups: dict[int, tuple[list[bytes], list[int]]] = {}
    for game, agents in enumerate(batch.opponents):
        if id(agents) not in lineups:
            lineups[id(agents)] = ([agent.SerializeToString() for agent in agents], [])
        lineups[id(agents)][1].append(game)
    state["_batch"] = {
        "opponents": list(lineups.values()),
        "checkpoint": batch.save(),
        "started": batch.started,
        "info_keys": info.keys,
        "server": dataclasses.asdict(batch.options),
    }
    return state


def set_state(env: Any, state: dict[str, Any]) -> None:
    vars(env).update(state)
    saved, spec = state["_batch"], state["batch_spec"]
    server = ServerOptions(**saved["server"])
    lineups = [
        ([pb.Agent.FromString(agent) for agent in agents], games)
        for agents, games in saved["opponents"]
    ]
    env._batch = Batch(
        spec.num_envs,
        spec.autoreset,
        [spec.config],
        server,
        info_keys=saved["info_keys"],
        all_players=spec.all_players,
        opponents=lineups[0][0] if lineups else (),
    )
    for lineup in lineups[1:]:
        env._batch.set_opponents(*lineup)
    env._batch.load(saved["checkpoint"])
    env._batch.started = saved["started"]
    env._painter = Painter(*state["_painter"])
    env._info = Info(spec)
