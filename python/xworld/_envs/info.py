"""A batch's results in Gymnasium's form."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.arrays import observations
from xworld._client.shared import OBSERVATION_KEYS, Columns

Step: TypeAlias = tuple[
    Any, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]
]
_NOT_INFO = (*OBSERVATION_KEYS, "reward", "terminated", "truncated")


class Info:
    """The info is every result in the spec that has no place of its own in a step."""

    def __init__(self, spec: pb.Spec) -> None:
        self.keys = tuple(tensor.name for tensor in spec.results if tensor.name not in _NOT_INFO)
        self._array_keys = [t.name for t in spec.results if t.name in self.keys and t.shape]
        self._mask_keys = {key: "_" + key for key in self.keys}

    def of_one(self, results: Columns, row: int = 0) -> dict[str, Any]:
        info = {key: results[key][row] for key in self.keys}
        for key in self._array_keys:  # A row is a view, of a buffer that the next call may fill.
            info[key] = info[key].copy()
        return info

    def of_each(self, columns: Columns, rows: int, **constants: Any) -> list[dict[str, Any]]:
        """Gives a dict for each row, of Python's numbers, or arrays where a row has several."""
        lists = (
            columns[k].copy() if k in self._array_keys else columns[k].tolist() for k in self.keys
        )
        values = zip(*lists, range(rows), strict=True)
        return [dict(zip(self.keys, row, strict=False), **constants) for row in values]

    def of_all(self, results: Columns) -> dict[str, Any]:
        info = {}
        mask = np.empty(len(results["reward"]), np.bool_)
        mask.fill(True)
        for key, mask_key in self._mask_keys.items():
            info[key] = results[key]
            info[mask_key] = mask.copy()
        return info

    def of_some(self, rows: Columns, mask: NDArray[np.bool_]) -> dict[str, Any]:
        """Spreads `rows`, one for each game in `mask`, over the batch."""
        info = {}
        for key, mask_key in self._mask_keys.items():
            info[key] = np.zeros((len(mask), *rows[key].shape[1:]), rows[key].dtype)
            info[key][mask] = rows[key]
            info[mask_key] = mask.copy()
        return info

    def step(self, results: Columns, finals: Columns) -> Step:
        info = self.of_all(results)
        if finals:
            ended = results["terminated"] | results["truncated"]
            final_obs = np.full(len(ended), None, dtype=object)
            for row, game in enumerate(np.flatnonzero(ended)):
                final_obs[game] = observations(finals, row)
            info.update(
                final_obs=final_obs,
                _final_obs=ended,
                final_info=self.of_some(finals, ended),
                _final_info=ended.copy(),
            )
        return (
            observations(results),
            results["reward"],
            results["terminated"],
            results["truncated"],
            info,
        )
