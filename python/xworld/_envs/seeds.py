"""Episode seeds, and which games a reset gives them to."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xworld._client.arrays import as_array, flat, plain
from xworld._errors import RequestError

SeedsLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex | None] | NDArray[np.integer] | None

_LIMIT = 2**64


def seeds(run: int, n: int) -> list[int]:
    """Returns `n` seeds for training run number `run`, for `envs.reset(seed=...)`.

    An int seed gives game i the seed + i, so runs 0 and 1 would share nearly all their games. These
    are unrelated between runs, and none is a seed that evaluation uses.
    """
    words = np.random.SeedSequence(check_seed(run)).generate_state(n, np.uint64)
    return [int(word) >> 1 for word in words]


def check_seed(seed: object) -> int:
    try:
        value = operator.index(plain(seed, "a seed") if getattr(seed, "ndim", 1) == 0 else seed)  # type: ignore[arg-type]
    except TypeError:
        value = -1
    if not 0 <= value < _LIMIT:
        raise RequestError(f"a seed must be an integer from 0 to 2**64 - 1, not {seed!r}")
    return value


def seed_for_each(seed: SeedsLike, n: int, games: Sequence[int] | None = None) -> list[int | None]:
    """Reads the `seed` of a vector env's reset as Gymnasium does, for `games` or all."""
    games = range(n) if games is None else games
    if seed is None:
        return [None] * len(games)
    if isinstance(listed := flat(seed, "seed"), list):
        if len(listed) != n:
            raise RequestError(f"there are {len(listed)} seeds for {n} games")
        checked = [None if each is None else check_seed(each) for each in listed]
        return [checked[game] for game in games]
    first = check_seed(seed)
    return [(first + i) % _LIMIT for i in games]


def reset_mask(options: Mapping[str, Any] | None, n: int) -> NDArray[np.bool_] | None:
    """Reads Gymnasium's one option for a vector env's reset."""
    given = {} if options is None else dict(options)
    mask = given.pop("reset_mask", None)
    if given:
        raise RequestError(f"unknown reset options {sorted(given)}; there is only reset_mask")
    if mask is None:
        return None
    array = as_array(mask, "reset_mask")
    if array.dtype != np.bool_ or array.shape not in ((n,), (n, 1)):
        raise RequestError(f"reset_mask must be {n} bools, not {array.dtype} {array.shape}")
    return array.reshape(n)
