"""A job's progress bar. It shows only on a terminal or in a notebook, and is erased at the end."""

import sys
from typing import Any

from tqdm import tqdm

from xworld import _messages as pb
from xworld._errors import printable

_CELL_COLUMNS = 90


class _CellLine:
    """A file for tqdm that is one line of a notebook's output. It needs no widgets."""

    encoding = "utf-8"

    def __init__(self, display: Any) -> None:
        self._output = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._output.update({"text/plain": text.strip()}, raw=True)

    def flush(self) -> None:
        pass


def output_arguments() -> dict[str, Any]:
    """Gives the arguments of tqdm that say where a bar shows, if anywhere."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return {"file": _CellLine(ipython.display.display), "ncols": _CELL_COLUMNS, "position": 0}
    return {"disable": None}


class ProgressBar:
    def __init__(self) -> None:
        self._bar: Any = None
        self._label = ""
        self._arguments: dict[str, Any] = {}

    def show(self, progress: pb.JobUpdate.Progress) -> None:
        if progress.total == 0:
            return
        if self._bar is None or progress.label != self._label:
            self.close()
            self._label = progress.label
            self._arguments = self._arguments or output_arguments()
            self._bar = tqdm(
                None,
                printable(self._label),
                progress.total,
                initial=progress.done,
                leave=False,
                **self._arguments,
            )
        self._bar.update(progress.done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
