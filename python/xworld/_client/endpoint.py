"""Where a server is, and what it takes to be let in."""

import errno
import os
import socket
from pathlib import Path
from typing import Any

import grpc

from xworld._endpoint import TLS, PathLike, ServerOptions
from xworld._errors import RequestError

_LOCAL_PREFIXES = ("unix:", "127.", "localhost:", "[::1]", "0.0.0.0:")
_TOKEN_LENGTHS = range(16, 4097)


class Endpoint:
    """Opens channels to one address. It reads its files once, and never shows the token."""

    def __init__(self, address: str, options: ServerOptions) -> None:
        self.address = address
        self._tls_ca = None
        if address.startswith(TLS) and (ca := options.tls_ca or os.environ.get("XWORLD_TLS_CA")):
            self._tls_ca = _read(ca)
            if b"CERTIFICATE-----" not in self._tls_ca:
                raise RequestError(f"{ca} holds no certificate in PEM form")
        token = _find_token(options.token_file) if options.address else None
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()

    def open(self, ping_timeout: float = 20) -> grpc.Channel:
        target = self.address.removeprefix(TLS)
        options = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", int(not target.startswith(_LOCAL_PREFIXES))),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_retries", 0),
            # Despite its name, this is how long an attempt to connect may take.
            ("grpc.min_reconnect_backoff_ms", 5000),
        ]
        if not target.startswith("unix:"):  # These notice a line that has gone silent.
            options += [
                ("grpc.keepalive_time_ms", 10_000),
                ("grpc.http2.ping_timeout_ms", int(1000 * ping_timeout)),
                ("grpc.http2.max_pings_without_data", 0),
            ]
        if target == self.address:
            return grpc.insecure_channel(target, options)
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(self._tls_ca), options)


def nothing_listens(address: str) -> bool:
    """Whether the machine says so, on each of its addresses that this one has a way to."""
    target = address.removeprefix(TLS)
    places: list[tuple[int, Any]]
    if target.startswith("unix:"):
        places = [(socket.AF_UNIX, target.removeprefix("unix:"))]
    else:
        host, _, port = target.rpartition(":")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except OSError:
            return False
        places = [(family, place) for family, *_, place in found]
    outcomes = set()
    for family, place in places:
        try:
            with socket.socket(family) as probe:
                probe.settimeout(1)
                probe.connect(place)
            return False
        except OSError as error:
            outcomes.add(error.errno)
    outcomes -= {errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT}
    return outcomes in ({errno.ECONNREFUSED}, {errno.ENOENT})


def _read(path: PathLike) -> bytes:
    with Path(path).expanduser().open("rb") as file:
        return file.read(1 << 20).removeprefix(b"\xef\xbb\xbf")


def _find_token(file: PathLike | None) -> str | None:
    token = os.environ.get("XWORLD_TOKEN", "") if file is None else _read(file).decode("latin-1")
    if file is None and not token:
        return None
    token = token.strip()
    if len(token) not in _TOKEN_LENGTHS or not all("!" <= letter <= "~" for letter in token):
        raise RequestError(
            f"{file or 'XWORLD_TOKEN'}: a token is one word of 16 to 4096 ASCII characters"
        )
    return token
