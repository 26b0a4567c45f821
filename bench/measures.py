"""Every measurement by name. As a program, it answers each name on its input with a line of JSON.

It measures whichever checkout's package Python finds, so that it can run against any commit.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest.mock
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import clients
import features
import gymnasium
import line
import numpy as np
from clients import PIXELS, XWORLD, Figures

BENCH = Path(__file__).resolve().parent


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def yardstick(steps: int = 3000, games: int = 1024) -> float:
    envs = gymnasium.make_vec("CartPole-v1", games, vectorization_mode="vector_entry_point")
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(2, size=(64, games))
    with on_one_core():
        start = time.perf_counter()
        for step in range(steps):
            envs.step(actions[step % len(actions)])
        return steps * games / (time.perf_counter() - start)


def bench(path: str, *flags: str, **variables: str) -> Figures:
    command = [str(XWORLD), "bench", "--json", "--path", path, "--repeats", "5", *flags]
    row = json.loads(subprocess.check_output(command, env=os.environ | variables))["rows"][0]
    return {"frames": row["frames_per_second"], "steps": row["steps_per_second"]}


bench_on_one_core = on_one_core()(bench)


def bench_config(keys: Mapping[str, object], *flags: str) -> Figures:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump(keys, config)
        config.flush()
        return bench_on_one_core("engine", "--config", config.name, *flags)


def bench_pixels(renderer: str) -> Figures:
    frames = 32 if renderer == "cpu" else 8
    return bench_config({**PIXELS, "camera": {"renderer": renderer}}, f"--frames={frames}")


@cache
def python_of(environment: str) -> str:
    script = ["bash", "-c", f"source toolchain.sh && environment {environment}"]
    prefix = subprocess.check_output(script, cwd=BENCH.parent / "tools", text=True)
    return f"{prefix.strip()}/bin/python"


def peer(environment: str, name: str, frames_per_step: int = 1) -> Figures:
    command = [python_of(environment), "-I", str(BENCH / "peers.py"), name]
    with on_one_core():
        steps = float(subprocess.check_output(command).split()[-1])
    return {"frames": steps * frames_per_step, "steps": steps}


def feature(name: str) -> Callable[[], Figures]:
    return partial(on_one_core()(features.speed), name)


held_to_avx2 = unittest.mock.patch.dict(os.environ, XWORLD_SIMD="AVX2")

# What is also measured in an earlier commit. Rows that a ratio joins are close together.
SHARED: dict[str, Callable[[], Figures]] = {
    "Engine": partial(bench_on_one_core, "engine"),
    "Engine, frame skip 1": partial(bench_on_one_core, "engine", "--frame-skip=1", "--frames=256"),
    "Engine, held to AVX2": partial(bench_on_one_core, "engine", XWORLD_SIMD="AVX2"),
    "Engine, held to SSE4": partial(bench_on_one_core, "engine", XWORLD_SIMD="SSE4"),
    "Engine, pixels by `cpu`": partial(bench_pixels, "cpu"),
    "Python": on_one_core()(clients.private),
    "Python, a random half of the games": on_one_core()(clients.random_halves),
    "Python, a random half, held to AVX2": on_one_core()(held_to_avx2(clients.random_halves)),
    "Python, rollouts of `throttle`": feature("rollout of throttle"),
    "Python, rollouts of a ReLU network": feature("rollout of ReLU"),
    "Python, rollouts of a tanh network": feature("rollout of tanh"),
    "Python, `set_state`": feature("set_state"),
    "Python, `get_state` and `set_state`": feature("get_state and set_state"),
    "Python, a masked reset of 16 of 65,536": on_one_core()(clients.masked_reset),
    "Python, one game": on_one_core()(clients.one_game),
    "Python over TCP": clients.over_tcp,
    "Python over TCP, two envs overlapped": clients.overlapped,
    "Python over TCP, one game": on_one_core()(clients.one_game_over_tcp),
    "Python, pixels": partial(on_one_core()(clients.private), PIXELS, frames=64),
    "Python over TCP, pixels": partial(clients.over_tcp, PIXELS),
    "`xworld eval` of `scripted`": partial(line.time_eval, "--agent=scripted", "--episodes=1024"),
    "`xworld eval` of `planner`": partial(line.time_eval, "--agent=planner", "--episodes=16"),
    "`xworld eval`": line.time_eval,
}
MEASURES: dict[str, Callable[[], Figures]] = {
    "PufferLib's enduro": partial(peer, "pufferlib", "enduro"),
    "Engine, two threads": partial(bench, "engine", "--threads=2"),
    "Engine, 65,536 games": partial(bench_on_one_core, "engine", "--num-envs=65536", "--frames=16"),
    "Engine, `varied`": partial(bench_on_one_core, "engine", "--config=varied"),
    "Engine, eight players": partial(bench_config, {"players": 8}, "--frames=256"),
    "Engine, eight players, observation version 1": partial(
        bench_config, {"players": 8, "observation_version": 1}, "--frames=256"
    ),
    "Engine, observation version 1": partial(bench_config, {"observation_version": 1}),
    **SHARED,
    "Engine, pixels by `gl`": partial(bench_pixels, "gl"),
    "C++ over TCP": partial(bench, "grpc"),
    "Python, recording": on_one_core()(clients.recording),
    "Python over TCP, pixels, compressed": partial(clients.over_tcp, PIXELS, compress=True),
    "Python, `get_state` and `set_state`, packed": feature("the same, packed"),
    "Client's memory in a rollout": partial(features.rollouts_memory, tcp=False),
    "Client's memory in a rollout over TCP": partial(features.rollouts_memory, tcp=True),
    "Server's memory": clients.memory,
    "`xworld eval`, far": line.eval_across_the_line,
    "Steps, far": line.steps_across_the_line,
    "Rollouts, far": line.rollouts_across_the_line,
    "Rollouts, overlapped": partial(line.overlapped_rollouts, far=False),
    "Rollouts, overlapped, far": partial(line.overlapped_rollouts, far=True),
    "PPO": partial(line.ppo, far=False),
    "PPO, far": partial(line.ppo, far=True),
    "Plain reference": partial(bench_on_one_core, "reference", "--frames=64"),
    "EnvPool's Highway": partial(peer, "peers", "Highway-v0", 15),
    "Procgen's Bigfish": partial(peer, "peers", "BigfishEasy-v0"),
    "Procgen's CoinRun": partial(peer, "peers", "CoinrunEasy-v0"),
}


def is_long(name: str) -> bool:
    """Whether it takes long enough to even out the machine's load, or does not depend on that."""
    words = ("eval", "ppo", "far", "rollouts", "state`", "recording", "memory")
    return any(word in name.lower() for word in words)


if __name__ == "__main__":
    for name in sys.stdin:
        print(json.dumps(MEASURES[name.strip()]()), flush=True)
