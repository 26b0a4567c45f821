"""Turns results into arrays that are the caller's own, copying them at most once."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.shared import OBSERVATION_KEYS, Columns, SharedBuffers
from xworld._client.wire import Reply
from xworld._errors import ServerError


class Decoder:
    def __init__(self, created: pb.CreateResponse, shared_memory: int | None) -> None:
        """`shared_memory` is the descriptor that the server was started with."""
        spec = created.spec
        self._layout = {t.name: (np.dtype(t.dtype), tuple(t.shape)) for t in spec.results}
        self._layout["action"] = (np.dtype(spec.action.dtype), tuple(spec.action.shape))
        self._layout["log_prob"] = (np.dtype(np.float32), self._layout["reward"][1])
        self._size = spec.num_envs
        self.shared = None
        if shared_memory is not None and created.HasField("shared"):
            self.shared = SharedBuffers(created, shared_memory)

    def results(self, reply: Reply, rows: int, peek: bool = False) -> Columns:
        results = reply.response.results
        if self.shared and (number := results.shared_buffer):
            return self.shared.peek(number) if peek else self.shared.take(number, rows)
        return self._decode(results.tensors, reply.large, rows)

    def rollout(self, reply: Reply) -> Columns:
        """Gives columns whose first two axes are the step and the game."""
        results, columns = reply.response.results, {}
        for tensor in results.tensors:
            steps = results.rollout_steps + (tensor.name in OBSERVATION_KEYS)
            (rows,) = self._decode([tensor], reply.large, steps * self._size).values()
            columns[tensor.name] = rows.reshape(steps, self._size, *rows.shape[1:])
        return columns

    def finals(self, reply: Reply, results: Columns) -> Columns:
        """Gives the last results of the episodes that SAME_STEP replaced."""
        tensors = reply.response.results.finals
        if not tensors:
            return {}
        return self._decode(
            tensors, {}, int(np.count_nonzero(results["terminated"] | results["truncated"]))
        )

    def _decode(
        self, tensors: Iterable[pb.Tensor], large: Mapping[str, NDArray[np.uint8]], rows: int
    ) -> Columns:
        columns = {}
        for tensor in tensors:
            name = tensor.name
            dtype, shape = self._layout[name]
            if tensor.compression:
                columns[name] = _decompress(large.get(name, tensor.data), dtype, (rows, *shape))
            elif name in large:
                columns[name] = np.ndarray((rows, *shape), dtype, large[name])
            else:  # This is the quicker way to copy a little.
                columns[name] = np.ndarray((rows, *shape), dtype, bytearray(tensor.data))
        return columns


def _decompress(data: Any, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
    array = np.empty(math.prod(shape), dtype)
    reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
    rest = array.view(np.uint8).data
    while len(rest) > 0:
        if (count := reader.readinto(rest)) == 0:
            raise ServerError("the server's tensors do not fit the batch's spec")
        rest = rest[count:]
    return array.reshape(shape)
