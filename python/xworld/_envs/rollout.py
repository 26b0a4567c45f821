"""Many steps that an agent has played in the server."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.arrays import observations
from xworld._client.shared import OBSERVATION_KEYS, Columns


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Rollout:
    """What `VectorEnv.rollout` returns. Its arrays are [steps, games, ...], and the caller's own.

    Attributes:
        observations: Before each step and after the last, so with one more row than the rest.
        actions: As the agent chose them, before any clipping.
        log_probs: Of those actions. They are 0 where nothing was drawn.
        rewards: With `terminated` and `truncated`, as `step` returns them.
        info: An array for each of the env's info keys.
        episodes: A record for each episode that ended, in the order of
            `np.nonzero(terminated | truncated)`. A `RaceEnv` has one for each whole race.
        final_observations: In SAME_STEP mode, the last observation of each of those. Else None.
        final_info: Likewise, their last info.
    """

    observations: Any
    actions: NDArray[Any]
    log_probs: NDArray[np.float32]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    info: dict[str, NDArray[Any]]
    episodes: list[pb.EpisodeRecord]
    final_observations: Any
    final_info: dict[str, NDArray[Any]] | None

    def __repr__(self) -> str:
        steps, games, *_ = self.rewards.shape
        return f"<Rollout of {steps} steps of {games} games; {len(self.episodes)} episodes ended>"


def make_rollout(
    results: Columns,
    finals: Columns,
    episodes: list[pb.EpisodeRecord],
    info_keys: tuple[str, ...],
    same_step: bool,
) -> Rollout:
    if not finals:
        finals = {
            k: v[0, :0].copy() for k, v in results.items() if k in OBSERVATION_KEYS + info_keys
        }
    actions = results["action"]
    return Rollout(
        observations(results),
        actions.astype(np.int64) if actions.dtype.kind == "i" else actions,
        results["log_prob"],
        results["reward"],
        results["terminated"],
        results["truncated"],
        {key: results[key] for key in info_keys},
        episodes,
        observations(finals) if same_step else None,
        {key: finals[key] for key in info_keys} if same_step else None,
    )
