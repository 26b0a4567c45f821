"""Gymnasium's spaces, from a batch's spec."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

from xworld import _messages as pb
from xworld._client.shared import OBSERVATION_KEYS


def observation_space(spec: pb.Spec) -> gymnasium.Space[Any]:
    spaces = {t.name: _box(t) for t in spec.results if t.name in OBSERVATION_KEYS}
    return gymnasium.spaces.Dict(spaces) if len(spaces) > 1 else spaces.popitem()[1]


def action_space(spec: pb.Spec) -> gymnasium.Space[Any]:
    action = spec.action
    if np.dtype(action.dtype).kind == "f":
        return _box(action)
    count = int(action.high[0]) + 1
    if spec.all_players:
        return gymnasium.spaces.MultiDiscrete([count] * action.shape[0])
    return gymnasium.spaces.Discrete(count)


def of_one_player(spec: pb.Spec) -> pb.Spec:
    """Gives the spec without its axis of players."""
    one = copy.deepcopy(spec)
    one.all_players = False
    for tensor in (one.action, *one.results) if spec.all_players else ():
        del tensor.shape[0]
    return one


def repeated(space: gymnasium.Space[Any], count: int) -> gymnasium.Space[Any]:
    """Replaces `batch_space`, whose bounds for pixels would take four times their memory."""
    if isinstance(space, gymnasium.spaces.Dict):
        parts = {key: repeated(part, count) for key, part in space.items()}
        return gymnasium.spaces.Dict(parts, seed=copy.deepcopy(space.np_random))
    if not isinstance(space, gymnasium.spaces.Box) or len(space.shape) < 3:
        return batch_space(space, count)
    box = batch_space(space, 1)
    shape = box._shape = (count, *space.shape)
    for bound in ("low", "high", "bounded_below", "bounded_above"):
        setattr(box, bound, np.broadcast_to(getattr(box, bound), shape))
    return box


def _box(tensor: pb.TensorSpec) -> gymnasium.Space[Any]:
    shape, dtype = tuple(tensor.shape), np.dtype(tensor.dtype)
    low, high = (
        np.broadcast_to(np.array(bound, dtype), shape) for bound in (tensor.low, tensor.high)
    )
    return gymnasium.spaces.Box(low, high, shape, dtype.type)
