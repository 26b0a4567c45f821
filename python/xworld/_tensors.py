"""Turns results into arrays that are the caller's own, copying them once."""

import math
import mmap
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import zstandard
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._wire import Reply
from xworld.errors import ServerError

Columns: TypeAlias = dict[str, NDArray[Any]]

SHARED_BUFFERS = 2


class Decoder:
    def __init__(self, created: pb.CreateResponse, shared_memory: int | None) -> None:
        """`shared_memory` is the descriptor that the server was started with."""
        spec = created.spec
        self._layout = {t.name: (np.dtype(t.dtype), tuple(t.shape)) for t in spec.results}
        self._size = spec.num_games
        self._buffers: list[Columns] = []
        if shared_memory is not None and created.HasField("shared"):
            size = created.shared.buffer_bytes
            memory = mmap.mmap(shared_memory, SHARED_BUFFERS * size, access=mmap.ACCESS_READ)
            self._buffers = [
                self._views(memory, [i * size + offset for offset in created.shared.offsets])
                for i in range(SHARED_BUFFERS)
            ]
        self.shared = bool(self._buffers)

    def results(self, reply: Reply, rows: int) -> Columns:
        results = reply.response.results
        if not results.shared_buffer:
            return self._decode(results.tensors, reply.large, rows)
        buffer = self._buffers[results.shared_buffer - 1]
        if rows == self._size:
            return {name: view.copy() for name, view in buffer.items()}
        return {name: view[:rows].copy() for name, view in buffer.items()}

    def finals(self, reply: Reply, results: Columns) -> Columns:
        """The last results of the episodes that SAME_STEP replaced."""
        tensors = reply.response.results.finals
        if not tensors:
            return {}
        return self._decode(
            tensors, {}, int(np.count_nonzero(results["terminated"] | results["truncated"]))
        )

    def close(self) -> None:
        self._buffers = []

    def _views(self, memory: mmap.mmap, offsets: list[int]) -> Columns:
        return {
            name: np.ndarray((self._size, *shape), dtype, memory, offset)
            for (name, (dtype, shape)), offset in zip(self._layout.items(), offsets, strict=True)
        }

    def _decode(
        self, tensors: Iterable[pb.Tensor], large: Mapping[str, memoryview], rows: int
    ) -> Columns:
        columns = {}
        for tensor in tensors:
            name = tensor.name
            dtype, shape = self._layout[name]
            data = large.get(name, tensor.data)
            if tensor.compression == pb.ZSTD:
                columns[name] = _decompress(data, dtype, (rows, *shape))
            else:
                columns[name] = np.ndarray((rows, *shape), dtype, data).copy()
        return columns


def _decompress(data: bytes | memoryview, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
    array = np.empty(math.prod(shape), dtype)
    reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
    rest = array.view(np.uint8).data
    while len(rest) > 0:
        if (count := reader.readinto(rest)) == 0:
            raise ServerError("the server's tensors do not fit the batch's spec")
        rest = rest[count:]
    return array.reshape(shape)
