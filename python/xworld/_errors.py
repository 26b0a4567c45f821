"""What XWorld raises."""


class XWorldError(Exception):
    """The base of the others."""


class RequestError(XWorldError, ValueError):
    """A call was refused for its arguments or its timing. Nothing changed."""


class ServerError(XWorldError, ConnectionError):
    """The server cannot be started or reached, has no room, or no longer has the batch."""
