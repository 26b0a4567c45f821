"""Between the caller's arrays and numbers, and the messages' fields."""

import contextlib
import operator
from collections.abc import Iterable, Mapping, Set, Sized
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xworld import _messages as pb
from xworld._client.shared import OBSERVATION_KEYS, Columns
from xworld._errors import RequestError

GamesLike: TypeAlias = Iterable[SupportsIndex] | ArrayLike | None

_INT32 = np.iinfo(np.int32)


def observations(columns: Columns, rows: Any = ...) -> Any:
    """Gives the observations in `columns`, or in some of its rows, as the spaces have them."""
    parts = {key: columns[key][rows] for key in OBSERVATION_KEYS if key in columns}
    return parts if len(parts) > 1 else parts.popitem()[1]


TERM_NAMES = tuple(field.name for field in pb.Totals.DESCRIPTOR.fields if field.name != "cost")


def observation_names(spec: pb.Spec) -> list[str]:
    return [name for tensor in spec.results if tensor.name == "state" for name in tensor.elements]


def as_array(value: Any, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
        return np.asarray(array.tolist()) if array.dtype == object else array
    except (TypeError, ValueError, RuntimeError) as error:
        raise RequestError(f"{name} must be an array, of one shape: {error}") from None


def plain(value: Any, name: str) -> Any:
    """Turns any library's array or sequence into nested lists, and its numbers into Python's."""
    if value is None or isinstance(value, int | str | bytes | Mapping | Set):
        return value
    if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
        array = as_array(value, name)
        value = array.tolist()
        if array.dtype != object or array.ndim == 0:
            return value
    if isinstance(value, Iterable) or (isinstance(value, Sized) and hasattr(value, "__getitem__")):
        return [plain(each, name) for each in value]  # type: ignore[union-attr]
    return value


def flat(value: Any, name: str) -> Any:
    """Does what `plain` does, and also turns a column into a row."""
    listed = plain(value, name)
    if not isinstance(listed, list):
        return listed
    return [each[0] if isinstance(each, list) and len(each) == 1 else each for each in listed]


def select(games: GamesLike, size: int) -> pb.Games | None:
    """`games` are indices, a mask, or None for all. A column of them will do."""
    if games is None:
        return None
    listed = flat(list(games) if isinstance(games, Set | Mapping) else games, "games")
    if not isinstance(listed, list):
        raise RequestError(f"games must be a list of indices or a mask, not {games!r}")
    if listed and all(isinstance(game, bool) for game in listed):
        if len(listed) != size:
            raise RequestError(f"a mask needs {size} entries, but has {len(listed)}")
        return pb.Games(indices=np.flatnonzero(listed).tolist())
    return pb.Games(indices=[check_int32(game, "a game's index") for game in listed])


def indices(games: GamesLike, size: int) -> list[int]:
    selected = select(games, size)
    return list(range(size) if selected is None else selected.indices)


def check_int32(value: Any, name: str) -> int:
    with contextlib.suppress(TypeError):
        if _INT32.min <= operator.index(value) <= _INT32.max:
            return operator.index(value)
    raise RequestError(f"{name} must be an integer of at most 32 bits, not {value!r}")


def encode_actions(array: NDArray[Any], continuous: bool) -> bytes:
    if continuous:
        if array.dtype.kind not in "fiub":
            raise RequestError(f"continuous actions must be numbers, not {array.dtype}")
        return array.astype("<f4", copy=False).tobytes()
    if array.dtype.kind not in "iu":
        raise RequestError(f"discrete actions must be integers, not {array.dtype}")
    if array.size == 1 and 0 <= (action := array.item()) < 2**31:  # This speeds up a single env.
        return int.to_bytes(action, 4, "little")
    narrowed = array.astype("<i4", copy=False)
    if narrowed is not array and np.count_nonzero(wrapped := narrowed != array):
        game = wrapped.nonzero()[0][0]
        raise RequestError(f"game {game}: action {array[wrapped][0]} is out of range")
    return narrowed.tobytes()
