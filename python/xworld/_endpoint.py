"""The arguments that choose a server. Pickles name this module, so it stays where it is."""

import dataclasses
import numbers
import os
from typing import TypeAlias

from xworld._client.arrays import plain
from xworld._errors import RequestError

PathLike: TypeAlias = str | os.PathLike[str]

TLS = "tls://"
PLAINTEXT = "plaintext://"


def without_scheme(address: str) -> str:
    return address.removeprefix(TLS if address.startswith(TLS) else PLAINTEXT)


@dataclasses.dataclass(frozen=True)
class ServerOptions:
    """The arguments that choose a server. `VectorEnv` describes them."""

    address: str | None = None
    threads: int | None = None
    token_file: PathLike | None = None
    tls_ca: PathLike | None = None
    reconnect_seconds: float | None = None
    compress: bool = False

    def __post_init__(self) -> None:
        address = self.address
        if address is not None and self.threads is not None:
            raise RequestError("threads= is for a private server; give a running one --threads")
        if address is not None and not (
            isinstance(address, str) and address and "://" not in without_scheme(address)
        ):
            raise RequestError(
                'address must be like "host:7424", "tls://host:7424" or "plaintext://host:7424", '
                f"not {address!r}"
            )
        if self.tls_ca is not None and not str(address).startswith(TLS):
            raise RequestError(f"tls_ca= needs an address that starts with {TLS}")
        seconds = plain(self.reconnect_seconds, "reconnect_seconds")
        if seconds is not None and not (isinstance(seconds, numbers.Real) and float(seconds) >= 0):
            raise RequestError(f"reconnect_seconds must be 0 or more, not {seconds!r}")
        object.__setattr__(self, "reconnect_seconds", seconds)
