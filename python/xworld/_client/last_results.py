"""A masked reset returns all games' results, of which only a few have changed since the last call.

While such resets keep coming, a copy of the last results spares the server and the line the rest.
"""

from xworld._client.shared import Columns

_MOST_COPIES = 3  # To observe a batch again costs about as much as this many copies.


class LastResults:
    def __init__(self) -> None:
        self._copy: Columns | None = None
        self._sequence = 0  # This numbers the call that gave those results.
        self._steps = _MOST_COPIES + 1  # This counts the steps since the last masked reset.
        self._gap = self._steps  # This counts the steps between the last two masked resets.

    def after_step(self, results: Columns, sequence: int) -> None:
        self._steps += 1
        self._keep(results if max(self._gap, self._steps) <= _MOST_COPIES else None, sequence)

    def before_reset(self, sequence: int) -> Columns | None:
        """Hands over the results of the call with that number, if it has them."""
        self._gap, self._steps = self._steps, 0
        copy, self._copy = self._copy, None
        return copy if sequence == self._sequence else None

    def after_reset(self, results: Columns, sequence: int) -> None:
        self._keep(results if self._gap == 0 else None, sequence)

    def _keep(self, results: Columns | None, sequence: int) -> None:
        self._copy = None  # Its memory can take the next.
        self._sequence = sequence
        self._copy = results and {name: column.copy() for name, column in results.items()}
