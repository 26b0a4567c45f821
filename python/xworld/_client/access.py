"""What it takes to be let in by a server. rpc/access/token.h describes the two kinds of token."""

import codecs
import contextlib
import contextvars
import dataclasses
import ipaddress
import logging
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from xworld._endpoint import PLAINTEXT, TLS, PathLike, ServerOptions, without_scheme
from xworld._errors import RequestError

_TOKEN = re.compile(r"[!-~]{16,4096}")
_PINNED_PREFIX = "xworld1_"
_PINNED_TOKEN = re.compile(_PINNED_PREFIX + r"([0-9a-f]{64})_[0-9a-f]{32}")


@dataclasses.dataclass(frozen=True, repr=False)
class Access:
    """Holds what the user's files and variables say. It must never be shown or stored."""

    token: str | None = None
    authorities: bytes | None = None

    @property
    def pin(self) -> str | None:
        """The SHA-256 of the only certificate that the token may be sent to, if it has one."""
        pinned = _PINNED_TOKEN.fullmatch(self.token or "")
        return pinned[1] if pinned else None


_lent = contextvars.ContextVar[tuple[str | None, Access] | None]("access", default=None)


@contextlib.contextmanager
def lent_access(address: str | None, access: Access) -> Iterator[None]:
    """Lets this thread reach a server with what another machine has read from its own files."""
    before = _lent.set((address, access))
    try:
        yield
    finally:
        _lent.reset(before)


def find_access(options: ServerOptions) -> Access:
    address = options.address
    if address is None:
        return Access()
    if (lent := _lent.get()) and lent[0] == address:
        return lent[1]
    authorities = _find_authorities(options.tls_ca) if address.startswith(TLS) else None
    access = Access(_find_token(options.token_file), authorities)
    # rpc/client/dial.cc has the same rule.
    if access.pin and address.startswith(PLAINTEXT):
        raise RequestError(
            f"this token is only ever sent over TLS; leave {PLAINTEXT} out of the address"
        )
    if not access.pin and without_scheme(address) == address and not is_local(address):
        raise RequestError(
            f"{address} is beyond loopback, and would be reached without TLS. Give the token that "
            f"the server made, or start the address with {TLS} or {PLAINTEXT}"
        )
    return access


def is_local(target: str) -> bool:
    """Says whether the address is plainly this machine's, without asking a name server."""
    host = target if target.endswith("]") else target.rsplit(":", 1)[0]
    with contextlib.suppress(ValueError):
        number = ipaddress.IPv4Address(host)
        return number.is_loopback or number.is_unspecified
    return target.startswith("unix:") or host.lower() in ("localhost", "[::1]", "[::]")


def _read(path: PathLike) -> bytes:
    with Path(path).expanduser().open("rb") as file:
        data = file.read(1 << 20)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # PowerShell writes these.
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _find_authorities(file: PathLike | None) -> bytes | None:
    if not (file := file or os.environ.get("XWORLD_TLS_CA")):
        return None
    if b"CERTIFICATE-----" not in (authorities := _read(file)):
        raise RequestError(f"{file} holds no certificate in PEM form")
    return authorities


def _find_token(file: PathLike | None) -> str | None:
    text = os.fsencode(os.environ.get("XWORLD_TOKEN", "")) if file is None else _read(file)
    if file is None and not text:
        return None
    token = text.removeprefix(codecs.BOM_UTF8).strip().decode("latin-1")
    source = file or "XWORLD_TOKEN"
    if not _TOKEN.fullmatch(token):
        raise RequestError(f"{source}: a token is one word of 16 to 4096 ASCII characters")
    if _PINNED_PREFIX in token and not _PINNED_TOKEN.fullmatch(token):
        raise RequestError(
            f"{source}: the token is cut off or changed; copy it from the server again"
        )
    if file is not None:
        _keep_private(Path(file).expanduser())
    return token


def _keep_private(file: Path) -> None:
    """Does what KeepPrivate() of rpc/access/private_file.h does."""
    with contextlib.suppress(OSError):  # Its disk may be read-only.
        found = file.stat()
        is_own = os.name == "posix" and found.st_uid == os.geteuid()
        if is_own and stat.S_ISREG(found.st_mode) and found.st_mode & stat.S_IROTH:
            file.chmod(found.st_mode & stat.S_IRWXU)
            logging.getLogger("xworld").warning("every user could read %s; now only you can", file)
