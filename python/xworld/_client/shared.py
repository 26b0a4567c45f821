"""The results that a private server writes into shared memory."""

import ctypes
import mmap
import os
import weakref
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb

Columns: TypeAlias = dict[str, NDArray[Any]]
OBSERVATION_KEYS = ("mask", "objects", "pixels", "state")

_COPIED_BUFFERS = 2  # One for each call that may be in flight.
_WORTH_LENDING = 1 << 17  # This is in bytes.
_MOVE_TO_ADDRESS = 3  # These are mremap's flags MREMAP_MAYMOVE and MREMAP_FIXED.

_Loans: TypeAlias = dict[int, list["weakref.ref[Any]"]]  # The key is a buffer's number.
# This has the size of a buffer, and the loans, for as long as an env or an array uses the memory.
_all: "weakref.WeakKeyDictionary[mmap.mmap, tuple[int, _Loans]]" = weakref.WeakKeyDictionary()


def _before_fork() -> None:
    """Gives up the lent buffers, so that parent and child each get arrays of their own."""
    for memory, (size, loans) in list(_all.items()):
        for number, arrays in list(loans.items()):
            if any(array() is not None for array in arrays):
                del loans[number]
                _make_private(np.frombuffer(memory, np.uint8, size, (number - 1) * size))


def _make_private(pages: NDArray[np.uint8]) -> None:
    """Replaces shared pages with a copy at the same address."""
    libc, pointer, size = ctypes.CDLL(None), ctypes.c_void_p, ctypes.c_size_t(pages.size)
    libc.mmap.restype = libc.mremap.restype = pointer
    access, private = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    copy = pointer(libc.mmap(None, size, access, private, -1, ctypes.c_long(0)))
    if copy.value == pointer(-1).value:
        raise MemoryError("there is no room to copy the observations before a fork")
    ctypes.memmove(copy, pages.ctypes.data, pages.size)
    libc.mremap(copy, size, size, _MOVE_TO_ADDRESS, pointer(pages.ctypes.data))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)


class SharedBuffers:
    """Large observations are lent to the caller where they lie, and the rest is copied.

    A lent buffer is not written again until every array that looks into it has been collected. If
    the caller keeps them all, results go through two buffers that are never lent.
    """

    def __init__(self, created: pb.CreateResponse, descriptor: int) -> None:
        layout, spec = created.shared, created.spec
        self._memory = mmap.mmap(descriptor, layout.buffers * layout.buffer_bytes)
        self._size = spec.num_envs
        # For each buffer's number, from 1, this has each column's name, shape, dtype and offset.
        self._places = {
            number: [
                (t.name, (self._size, *t.shape), np.dtype(t.dtype), start + offset)
                for t, offset in zip(spec.results, layout.offsets, strict=True)
            ]
            for number, start in enumerate(range(0, len(self._memory), layout.buffer_bytes), 1)
        }
        self._views = {
            number: {name: self._view(*place) for name, *place in places}
            for number, places in self._places.items()
        }
        self._observations = [t.name for t in spec.results if t.name in OBSERVATION_KEYS]
        self._lendable = {
            name for name in self._observations if self._views[1][name].nbytes >= _WORTH_LENDING
        }
        numbers = range(_COPIED_BUFFERS + 1, layout.buffers + 1) if self._lendable else ()
        self._loans: _Loans = {number: [] for number in numbers}
        self._chosen = 0
        _all[self._memory] = layout.buffer_bytes, self._loans

    def choose(self, another_in_flight: bool) -> int:
        """Gives the number of the buffer for the next call."""
        busy = self._chosen if another_in_flight else 0
        self._chosen = 2 if busy == 1 else 1
        for number, loans in list(self._loans.items()):
            if number != busy and all(loan() is None for loan in loans):
                self._chosen = number
                break
        return self._chosen

    def peek(self, number: int) -> Columns:
        """Only the observations are the caller's own. The next call may overwrite the rest."""
        views = self._views[number]
        return views | {name: views[name].copy() for name in self._observations}

    def take(self, number: int, rows: int) -> Columns:
        views = self._views[number]
        if rows < self._size:
            views = {name: view[:rows] for name, view in views.items()}
        if number not in self._loans or 4 * rows < self._size:
            return {name: view.copy() for name, view in views.items()}
        columns = {
            name: self._view((rows, *shape[1:]), *place)
            if name in self._lendable
            else views[name].copy()
            for name, shape, *place in self._places[number]
        }
        # Whatever is made from such an array without copying holds a reference to it.
        self._loans[number] = [weakref.ref(columns[name]) for name in self._lendable]
        return columns

    def _view(self, *place: Any) -> NDArray[Any]:
        shape, dtype, offset = place
        return np.ndarray(shape, dtype, self._memory, offset)
