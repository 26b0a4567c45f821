"""A response, with the large tensors that follow it. See `Results.detached_bytes`."""

import weakref
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb

# For less than this, the allocator has memory that gRPC has just freed, which is still cached.
_SMALL_BYTES = 8 << 20


class Reply(NamedTuple):
    response: pb.Response
    # This has the data of some of the results' tensors, by name. The response then lacks it.
    large: dict[str, NDArray[np.uint8]]


class ReplyReader:
    """It fills the memory of arrays that the caller has dropped, since new pages are slow."""

    def __init__(self) -> None:
        self._spare: dict[str, NDArray[np.uint8]] = {}

    def read(self, head: bytes, read_into: Callable[[memoryview], int]) -> Reply:
        """`read_into` writes the stream's next bytes to the start of a buffer, and counts them."""
        response, large = pb.Response.FromString(head), {}
        if sizes := response.results.detached_bytes:
            for tensor, size in zip(response.results.tensors, sizes, strict=True):
                if size:
                    large[tensor.name] = self._lend(tensor.name, size)
                    rest = large[tensor.name].data
                    while rest:
                        rest = rest[read_into(rest) :]
        return Reply(response, large)

    def _lend(self, name: str, size: int) -> NDArray[np.uint8]:
        if size < _SMALL_BYTES:
            return np.empty(size, np.uint8)
        memory = self._spare.pop(name, None)
        if memory is None or len(memory) != size:
            memory = np.empty(size, np.uint8)
        # Whatever is made from this array without copying holds a reference to it.
        lent = np.frombuffer(memory.data, np.uint8)
        weakref.finalize(lent, _take_back, weakref.ref(self), name, memory).atexit = False
        return lent


def _take_back(reader: "weakref.ref[ReplyReader]", name: str, memory: NDArray[np.uint8]) -> None:
    if alive := reader():
        alive._spare[name] = memory
