"""The benchmark's measurements from Python. Each returns its figures by name."""

import contextlib
import functools
import json
import statistics
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import xworld
from xworld import _messages as pb

XWORLD = Path(xworld.__file__).resolve().parents[2] / "xworld"
PIXELS = {"observation": "pixels"}
Figures = dict[str, float]


@functools.cache
def workload(frames: int, games: int | None = None) -> pb.Workload:
    """The games and recorded actions of `xworld bench`."""
    command = [str(XWORLD), "bench", "--workload", f"--frames={frames}"]
    command += [f"--num-envs={games}"] if games else []
    return pb.Workload.FromString(subprocess.check_output(command))


@contextlib.contextmanager
def tcp_server(flag: str = "--threads=1") -> Iterator[tuple[str, int]]:
    """The address and process of a server on loopback."""
    command = [str(XWORLD), "serve", "--listen=127.0.0.1:0", flag]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().split()[-1], server.pid
        finally:
            server.kill()


def in_mid_play(played: pb.Workload, config: Any = None, **server: Any) -> xworld.VectorEnv:
    envs = xworld.VectorEnv(len(played.seeds), config, **server)
    envs.reset(seed=list(played.seeds))
    envs.set_state(played.start)
    return envs


def actions_of(played: pb.Workload) -> list[Any]:
    return [np.frombuffer(step, np.int32).astype(np.int64) for step in played.actions]


def speed(played: pb.Workload, start: float, info: dict[str, Any], copies: int = 1) -> Figures:
    rate = copies / (time.perf_counter() - start)
    if info["score"].tolist() != list(played.final_scores):
        raise RuntimeError("the replayed games diverged from the recorded ones")
    return {"frames": rate * played.frames, "steps": rate * len(played.actions) * len(played.seeds)}


def step_through(envs: xworld.VectorEnv, played: pb.Workload) -> Figures:
    actions = actions_of(played)
    start = time.perf_counter()
    for step in actions:
        results = envs.step(step)
    return speed(played, start, results[4])


def private(config: Any = None, frames: int = 1024) -> Figures:
    played = workload(frames)
    with contextlib.closing(in_mid_play(played, config, threads=1)) as envs:
        return step_through(envs, played)


def recording() -> Figures:
    """Two envs take turns, so that a change in the machine's load falls on both."""
    played = workload(1024)
    pair = [in_mid_play(played, threads=1) for _ in range(2)]
    seconds = [0.0, 0.0]
    actions = actions_of(played)
    with tempfile.TemporaryDirectory() as folder:
        pair[1].record(folder)
        for first in range(0, len(actions), 16):
            for i, envs in enumerate(pair):
                start = time.perf_counter()
                for step in actions[first : first + 16]:
                    envs.step(step)
                seconds[i] += time.perf_counter() - start
        for envs in pair:
            envs.close()
    return {"share of the speed": seconds[0] / seconds[1]}


def overlapped() -> Figures:
    played = workload(1024)
    actions = actions_of(played)
    with tcp_server() as (address, _):
        pair = [in_mid_play(played, address=address) for _ in range(2)]
        start = time.perf_counter()
        for envs in pair:
            envs.send(actions[0])
        for step in actions[1:]:
            for envs in pair:
                envs.recv()
                envs.send(step)
        last = [envs.recv() for envs in pair]
        figures = speed(played, start, last[0][4], copies=2)
        for envs in pair:
            envs.close()
    return figures


def loopback_bytes() -> int:
    return int(Path("/sys/class/net/lo/statistics/rx_bytes").read_text())


def over_tcp(config: Any = None, compress: bool = False) -> Figures:
    played = workload(32 if config else 1024)
    with (
        tcp_server() as (address, _),
        contextlib.closing(in_mid_play(played, config, address=address, compress=compress)) as envs,
    ):
        before = loopback_bytes()
        figures = step_through(envs, played)
        steps = len(played.actions) * envs.num_envs
        return figures | {"bytes a step": (loopback_bytes() - before) / steps}


def one_game_over_tcp() -> Figures:
    with tcp_server() as (address, _):
        return one_game(address)


def one_game(address: str | None = None) -> Figures:
    with contextlib.closing(xworld.Env("practice", address=address)) as env:
        env.reset()
        return {"steps": 100 / median_seconds(lambda: [env.step(4) for _ in range(100)])}


def median_seconds(call: Callable[[], object], count: int = 20) -> float:
    return statistics.median(timeit.repeat(call, number=1, repeat=count))


def random_halves() -> Figures:
    """Each step draws its games anew, and only the steps are timed."""
    played = workload(1024)
    dice, seconds, half = np.random.default_rng(0), 0.0, len(played.seeds) // 2
    with contextlib.closing(in_mid_play(played, threads=1)) as envs:
        for _ in range(100):
            games = np.sort(dice.permutation(envs.num_envs)[:half]).tolist()
            actions = envs.advise()[games]
            start = time.perf_counter()
            envs._batch.step(actions, games)  # The adapter for Tianshou steps this way.
            seconds += time.perf_counter() - start
    return {"steps": 100 * half / seconds}


def masked_reset(games: int = 65_536) -> Figures:
    with contextlib.closing(xworld.VectorEnv(games, threads=1)) as envs:
        envs.reset(seed=0)
        for _ in range(100):
            envs.step(envs.advise())
        options = {"reset_mask": np.arange(games) % (games // 16) == 0}
        return {"seconds": median_seconds(lambda: envs.reset(options=options))}


def peak_memory(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def engine_speed(games: int) -> float:
    flags = ["--json", "--path=engine", f"--num-envs={games}", "--frames=64"]
    rows = json.loads(subprocess.check_output([str(XWORLD), "bench", *flags]))["rows"]
    return float(rows[0]["steps_per_second"])


def memory(games: int = 65_536) -> Figures:
    """The growth of a server's peak, for games that are stepped over TCP."""
    with tcp_server() as (address, pid):
        xworld.Env(address=address).close()
        before = peak_memory(pid)
        with contextlib.closing(xworld.VectorEnv(games, address=address)) as envs:
            envs.reset()
            for _ in range(20):
                envs.step(np.full(games, 7))
            return {"bytes a game": (peak_memory(pid) - before) / games}
