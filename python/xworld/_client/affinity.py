"""Undoes, for a child process, OpenMP's binding of this thread to one core."""

import contextlib
import ctypes
import os
import re
from collections.abc import Iterator
from pathlib import Path

_VARIABLES = ("OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY")


@contextlib.contextmanager
def unbound() -> Iterator[None]:
    if not any(map(os.environ.get, _VARIABLES)):
        yield
        return
    bound = os.sched_getaffinity(0)
    os.sched_setaffinity(0, _cores_of_threads() | _cores_of_places())
    try:
        yield
    finally:
        os.sched_setaffinity(0, bound)


def _cores_of_threads() -> set[int]:
    cores = set()
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError):
            cores |= os.sched_getaffinity(int(thread))
    return cores


def _cores_of_places() -> set[int]:
    """An OpenMP library remembers which cores the process had before it was bound."""
    loaded = os.fsdecode(Path("/proc/self/maps").read_bytes())
    cores: set[int] = set()
    for path in set(re.findall(r"(?m) (/.*/lib[gi]?omp[^/\s]*\.so[.\d]*)$", loaded)):
        with contextlib.suppress(OSError, AttributeError):  # It may be too old to say.
            library = ctypes.CDLL(path)
            for place in range(library.omp_get_num_places()):
                found = (ctypes.c_int * library.omp_get_place_num_procs(place))()
                library.omp_get_place_proc_ids(place, found)
                cores.update(found)
    return cores
