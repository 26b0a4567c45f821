"""What XWorld raises and warns of."""

import inspect
import re
import warnings


def printable(text: str) -> str:
    """Spells out the control codes that a terminal would obey, but for line breaks and tabs."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: f"\\x{ord(code[0]):02x}", text)


class XWorldError(Exception):
    """The base of XWorld's errors."""

    def __str__(self) -> str:
        return printable(super().__str__())


class RequestError(XWorldError, ValueError):
    """A call was refused for its arguments or its timing. Nothing changed."""


class ServerError(XWorldError, ConnectionError):
    """The server cannot be started or reached, has no room, or no longer has the batch."""


def warn(message: str) -> None:
    """Gives a warning that names the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("xworld."):
        frame, level = frame.f_back, level + 1
    warnings.warn(printable(message), stacklevel=level)
