"""Evaluation, rollouts and PPO across a long line, which a relay on loopback stands in for."""

import contextlib
import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator

import numpy as np
from clients import XWORLD, Figures, loopback_bytes, tcp_server

import xworld

ROUND_TRIP = 0.06  # s
GIGABIT = 125e6  # bytes/s
HALVES = {"observation_dtype": "float16"}
STEPS = 128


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


def time_eval(*flags: str) -> Figures:
    start = time.perf_counter()
    subprocess.run([XWORLD, "eval", *flags], check=True, capture_output=True)
    return {"seconds": time.perf_counter() - start}


def eval_across_the_line() -> Figures:
    with _far_server() as address:
        return time_eval("--address", address)


@contextlib.contextmanager
def _far_server() -> Iterator[str]:
    """The relay has a process of its own, so that it does not wait for this one's interpreter."""
    with tcp_server("--lease=600") as (server, _):
        command = [sys.executable, __file__, server]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as relay:
            assert relay.stdout is not None
            yield relay.stdout.readline().decode().strip()


@contextlib.contextmanager
def _in_mid_play(games: int, address: str | None) -> Iterator[xworld.VectorEnv]:
    with contextlib.closing(xworld.VectorEnv(games, HALVES, address=address)) as envs:
        envs.reset(seed=0)
        for _ in range(8):
            envs.rollout("trained", STEPS)
        yield envs


def steps_across_the_line(games: int = 256, count: int = 30) -> Figures:
    with _far_server() as address, _in_mid_play(games, address) as envs:
        start = time.perf_counter()
        for _ in range(count):
            envs.step(np.full(games, 7))
        return {"steps": count * games / (time.perf_counter() - start)}


def rollouts_across_the_line(games: int = 256, count: int = 12) -> Figures:
    with _far_server() as address, _in_mid_play(games, address) as envs:
        before, start = loopback_bytes(), time.perf_counter()
        for _ in range(count):
            envs.rollout("trained", STEPS, temperature=1)
        seconds, steps = time.perf_counter() - start, count * STEPS * games
        # Each byte crosses loopback twice.
        return {"steps": steps / seconds, "bytes a step": (loopback_bytes() - before) / 2 / steps}


def overlapped_rollouts(far: bool, games: int = 1024, count: int = 16) -> Figures:
    with (
        _far_server() if far else contextlib.nullcontext() as address,
        _in_mid_play(games, address) as envs,
    ):
        before, start = loopback_bytes(), time.perf_counter()
        envs.send_rollout("trained", STEPS, temperature=1)
        for _ in range(count - 1):
            envs.send_rollout("trained", STEPS, temperature=1)
            envs.recv()
        envs.recv()
        seconds = time.perf_counter() - start
        used = {"share of the line": (loopback_bytes() - before) / 2 / seconds / GIGABIT}
        return {"steps": count * STEPS * games / seconds} | (used if far else {})


def ppo(far: bool) -> Figures:
    """By the example's own clock."""
    import torch

    with (
        _far_server() if far else contextlib.nullcontext() as address,
        tempfile.TemporaryDirectory() as out,
    ):
        command = [sys.executable, str(XWORLD.parent / "python/examples/ppo.py"), "--out", out]
        flags = ["--steps=6000000", *([f"--address={address}"] if far else [])]
        subprocess.run([*command, *flags], check=True, capture_output=True)
        checkpoint = torch.load(f"{out}/checkpoint.pt")
        return {"steps": checkpoint["steps"] / checkpoint["seconds"]}


if __name__ == "__main__":
    with long_line(sys.argv[1]) as far_address:
        print(far_address, flush=True)
        sys.stdin.read()
