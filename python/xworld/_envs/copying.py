"""Pickles and copies of the envs. A pickle holds plain values, and names nothing private."""

import dataclasses
import secrets
from typing import Any

from xworld import _messages as pb
from xworld._client.arrays import TERM_NAMES
from xworld._client.batch import Batch
from xworld._endpoint import ServerOptions
from xworld._envs.info import Info
from xworld._envs.painter import Painter
from xworld._envs.seeds import seeds


def shallow_copy(env: Any) -> Any:
    """Gives another env that shares the same games."""
    other = object.__new__(type(env))
    vars(other).update(vars(env))
    return other


def to_pickle(env: Any) -> dict[str, Any]:
    state = dict(vars(env))
    batch, info = state["_batch"], state.pop("_info")
    state["_painter"] = env._painter.arguments
    # These hold the places of the opponents until the checkpoint brings its own.
    others = 0 if batch.spec.all_players else batch.spec.config.players - 1
    stand_ins = [pb.Agent(name="throttle").SerializeToString()] * others
    state["_batch"] = {
        "opponents": [(stand_ins, [])] if stand_ins else [],
        "checkpoint": batch.save(),
        "started": batch.started,
        "info_keys": info.keys,
        "server": dataclasses.asdict(batch.options),
    }
    return state


def from_pickle(env: Any, state: dict[str, Any]) -> None:
    env.term_names = list(TERM_NAMES)  # A pickle of release 0.2 has none.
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
    for lineup in lineups[1:]:  # Only a pickle of release 0.2 has several.
        env._batch.set_opponents(*lineup)
    env._batch.load(saved["checkpoint"])
    if not saved["started"]:  # Nobody chose its seeds, so each copy is as new as a new env.
        env._batch.reset(seeds(secrets.randbits(64), spec.num_envs))
    env._batch.started = saved["started"]
    env._painter = Painter(*state["_painter"])
    env._info = Info(spec)
