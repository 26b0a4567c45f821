"""What XWorld raises and warns of."""

import inspect
import warnings


class XWorldError(Exception):
    """The base of the others."""


class RequestError(XWorldError, ValueError):
    """A call was refused for its arguments or its timing. Nothing changed."""


class ServerError(XWorldError, ConnectionError):
    """The server cannot be started or reached, has no room, or no longer has the batch."""


def warn(message: str) -> None:
    """Blames the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("xworld."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
