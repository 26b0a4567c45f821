"""Fetches the certificate that a token pins, since Python's gRPC cannot check one by its hash."""

import base64
import contextlib
import hashlib
import http.client
import os
import socket
import ssl
import urllib.parse
import urllib.request

from xworld._client.access import is_local
from xworld._errors import ServerError

CERTIFICATE_NAME = "xworld"  # Each identity's certificate is for this name.
_TIMEOUT = 5


def fetch_certificate(target: str, pin: str) -> bytes:
    """Returns it in PEM form, for gRPC to trust alone. Nothing secret is sent."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.set_alpn_protocols(["h2"])
    try:
        with _connect(target) as line, context.wrap_socket(line) as secured:
            certificate = secured.getpeercert(binary_form=True) or b""
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ServerError(
            f"no answer from an XWorld server at {target}. Is `xworld serve` listening there, "
            f"with the token's identity? The cause: {error}"
        ) from None
    if hashlib.sha256(certificate).hexdigest() != pin:
        raise ServerError(f"{target}: its certificate is not the one that the token is for")
    return ssl.DER_cert_to_PEM_cert(certificate).encode()


def _connect(target: str) -> socket.socket:
    if target.startswith("unix:"):
        with socket.socket(socket.AF_UNIX) as line:
            line.settimeout(_TIMEOUT)
            line.connect(target.removeprefix("unix:"))
            return line.dup()
    if proxy := _find_proxy(target):
        # gRPC's list of exceptions may also hold whole networks, which it then reaches directly.
        with contextlib.suppress(OSError):
            return _tunnel(urllib.parse.urlsplit(proxy), target)
    place = urllib.parse.urlsplit(f"//{target}")
    return socket.create_connection((place.hostname, place.port or 443), _TIMEOUT)


def _first_variable(*names: str) -> str:
    return next((os.environ[name] for name in names if name in os.environ), "")


def _find_proxy(target: str) -> str | None:
    """Reads the variables that gRPC does."""
    proxy = _first_variable("grpc_proxy", "https_proxy", "http_proxy")
    exceptions = {"no": _first_variable("no_grpc_proxy", "no_proxy")}
    direct = urllib.request.proxy_bypass_environment(target, exceptions)  # type: ignore[attr-defined]
    return None if direct or is_local(target) else proxy


def _tunnel(proxy: urllib.parse.SplitResult, target: str) -> socket.socket:
    login = urllib.parse.unquote_to_bytes(proxy.netloc.rpartition("@")[0])
    headers = {"Proxy-Authorization": f"Basic {base64.b64encode(login).decode()}"} if login else {}
    tunnel = http.client.HTTPConnection(proxy.hostname or "", proxy.port or 443, _TIMEOUT)
    with contextlib.closing(tunnel):
        tunnel.set_tunnel(target, headers=headers)
        tunnel.connect()
        return tunnel.sock.dup()
