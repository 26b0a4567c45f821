"""Evaluation across a long line, which a relay on loopback stands in for."""

import contextlib
import queue
import socket
import subprocess
import threading
import time
from collections.abc import Iterator

from clients import XWORLD, Figures, tcp_server

ROUND_TRIP = 0.06  # s
GIGABIT = 125e6  # bytes/s


@contextlib.contextmanager
def long_line(server: str, rate: float = GIGABIT) -> Iterator[str]:
    """An address whose traffic reaches `server` late, and at no more than `rate`."""
    host, _, port = server.rpartition(":")

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection((host, int(port)))
                for source, sink in (ends, ends[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_carry, args=(source, sink, rate), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


def _carry(source: socket.socket, sink: socket.socket, rate: float) -> None:
    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def deliver() -> None:
        with contextlib.suppress(OSError):
            for due, data in iter(under_way.get, (0, b"")):
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    free = 0.0  # When the line has taken all that it has been given.
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 18):
            free = max(free, time.monotonic()) + len(data) / rate
            under_way.put((free + ROUND_TRIP / 2, data))
    under_way.put((0, b""))


def _time_eval(*flags: str) -> Figures:
    start = time.perf_counter()
    subprocess.run([XWORLD, "eval", *flags], check=True, capture_output=True)
    return {"seconds": time.perf_counter() - start}


def eval_locally() -> Figures:
    return _time_eval()


def eval_across_the_line() -> Figures:
    with tcp_server("--lease=600") as (server, _), long_line(server) as address:
        return _time_eval("--address", address)
