"""Between the caller's arrays and numbers, and the messages' fields."""

import contextlib
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.shared import Columns
from xworld._errors import RequestError

GamesLike: TypeAlias = Iterable[SupportsIndex] | NDArray[Any] | None

OBSERVATION_KEYS = ("pixels", "state")
_INT32 = np.iinfo(np.int32)


def observations(columns: Columns, rows: Any = ...) -> Any:
    """The observations in `columns`, or in some of its rows, as the spaces have them."""
    parts = {key: columns[key][rows] for key in OBSERVATION_KEYS if key in columns}
    return parts if len(parts) > 1 else parts.popitem()[1]


def observation_names(spec: pb.Spec) -> list[str]:
    return [name for tensor in spec.results if tensor.name == "state" for name in tensor.elements]


def observation_space(spec: pb.Spec) -> gymnasium.Space[Any]:
    spaces = {t.name: _space(t) for t in spec.results if t.name in OBSERVATION_KEYS}
    return gymnasium.spaces.Dict(spaces) if len(spaces) > 1 else spaces.popitem()[1]


def action_space(spec: pb.Spec) -> gymnasium.Space[Any]:
    return _space(spec.action)


def select(games: GamesLike, size: int) -> pb.Games | None:
    """`games` are indices, a mask, or None for all."""
    if games is None:
        return None
    if not isinstance(games, Iterable):
        raise RequestError(f"games must be a list of indices or a mask, not {games!r}")
    listed = list(games)
    if listed and all(isinstance(game, bool | np.bool_) for game in listed):
        if len(listed) != size:
            raise RequestError(f"a mask needs {size} entries, but has {len(listed)}")
        return pb.Games(indices=np.flatnonzero(np.array(listed)).tolist())
    return pb.Games(indices=[check_int32(game, "a game's index") for game in listed])


def check_int32(value: Any, name: str) -> int:
    with contextlib.suppress(TypeError):
        if _INT32.min <= operator.index(value) <= _INT32.max:
            return operator.index(value)
    raise RequestError(f"{name} must be an integer of at most 32 bits, not {value!r}")


def encode_actions(array: NDArray[Any]) -> bytes:
    if array.ndim == 2:
        if array.dtype.kind not in "fiub":
            raise RequestError(f"continuous actions must be numbers, not {array.dtype}")
        return array.astype("<f4", copy=False).tobytes()
    if array.dtype.kind not in "iu":
        raise RequestError(f"discrete actions must be integers, not {array.dtype}")
    if array.size == 1 and 0 <= (action := array.item()) < 2**31:  # Quicker, for a single env.
        return int.to_bytes(action, 4, "little")
    narrowed = array.astype("<i4", copy=False)
    if narrowed is not array and np.count_nonzero(wrapped := narrowed != array):
        game = wrapped.argmax()
        raise RequestError(f"game {game}: action {array[game]} is out of range")
    return narrowed.tobytes()


def _space(tensor: pb.TensorSpec) -> gymnasium.Space[Any]:
    if not tensor.shape:
        return gymnasium.spaces.Discrete(int(tensor.high[0]) + 1)
    shape, dtype = tuple(tensor.shape), np.dtype(tensor.dtype)
    low, high = (
        np.broadcast_to(np.array(bound, dtype), shape) for bound in (tensor.low, tensor.high)
    )
    return gymnasium.spaces.Box(low, high, shape, dtype.type)
