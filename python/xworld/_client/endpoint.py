"""Where a server is, and the channels to it."""

import errno
import socket
from typing import Any

import grpc

from xworld._client.access import find_access, is_local
from xworld._client.pinning import CERTIFICATE_NAME, fetch_certificate
from xworld._endpoint import TLS, ServerOptions, without_scheme


class Endpoint:
    """Opens channels to one address. It reads its files once, and never shows the token."""

    def __init__(self, address: str, options: ServerOptions) -> None:
        self._target = without_scheme(address)
        access = find_access(options)
        self._pinned = access.pin is not None
        self.has_tls = self._pinned or address.startswith(TLS)
        self._trusted = (
            fetch_certificate(self._target, access.pin) if access.pin else access.authorities
        )
        self.metadata = (("authorization", f"Bearer {access.token}"),) if access.token else ()

    def open(self, ping_timeout: float = 20) -> grpc.Channel:
        target = self._target
        options: list[tuple[str, int | str]] = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", int(not is_local(target))),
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
        if not self.has_tls:
            return grpc.insecure_channel(target, options)
        if self._pinned:
            options.append(("grpc.ssl_target_name_override", CERTIFICATE_NAME))
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(self._trusted), options)


def nothing_listens(address: str) -> bool:
    """Says whether the host refuses a connection at each of its addresses that can be reached."""
    target = without_scheme(address)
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
