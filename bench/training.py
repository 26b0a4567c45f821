"""Measures `xworld train` against the engine alone and against other learners, and what the terms
and the objects cost. Each figure is the best of three turns.
"""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import clients
import line
from clients import XWORLD
from measures import bench_config, held_to_avx2, on_one_core

import xworld

TURNS = 3
STEPS = 15_000_000
SB3_STEPS = 1_000_000


def best_of_turns(measures: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    turns = [{name: measure() for name, measure in measures.items()} for _ in range(TURNS)]
    return {name: max(turn[name] for turn in turns) for name in measures}


@on_one_core()
def per_processor_second(steps: int, *command: str) -> float:
    """It counts the whole command, with its start and its report."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        before = spent()
        subprocess.run([*command, f"--steps={steps}"], cwd=folder, check=True, capture_output=True)
        return steps / (spent() - before)


def per_second(**arguments: Any) -> float:
    start = time.perf_counter()
    xworld.train(steps=STEPS, **arguments)
    return STEPS * int(arguments.get("seeds", 1)) / (time.perf_counter() - start)


def stored_per_second(address: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return per_second(address=address, out=folder)


def engine_alone() -> float:
    """On the recipe's worlds, in a batch of the recipe's size."""
    storm = {"extra": True, "weather": "rain", "meteor_interval": 6}
    speeds = [
        bench_config(world | {"observation_version": 1}, "--num-envs=256")["steps"]
        for world in (storm, {})
    ]
    return 4 / (3 / speeds[0] + 1 / speeds[1])


@on_one_core()
def stepping(config: Any = None, *more_info: str) -> float:
    played = clients.workload(1024)
    envs = clients.in_mid_play(played, config, threads=1, info_keys=["score", *more_info])
    with contextlib.closing(envs):
        return clients.step_through(envs, played)["steps"]


def show(speeds: Mapping[str, float], *ratios: tuple[str, str, float]) -> None:
    print(json.dumps({name: round(speed) for name, speed in speeds.items()}))
    for top, bottom, aim in ratios:
        print(f"{top} against {bottom}: {speeds[top] / speeds[bottom]:.2f} (the aim is {aim})")


def main() -> None:
    sb3 = os.fspath(XWORLD.parent / "python/examples/sb3_ppo.py")
    alone: dict[str, Callable[[], float]] = {
        "train": partial(per_processor_second, STEPS, str(XWORLD), "train"),
        "the engine": engine_alone,
        "Stable-Baselines3": partial(per_processor_second, SB3_STEPS, sys.executable, sb3),
    }
    show(best_of_turns(alone), ("train", "the engine", 0.55), ("train", "Stable-Baselines3", 2))
    held = {"train with AVX2": alone["train"], "the engine": engine_alone}
    show(held_to_avx2(best_of_turns)(held), ("train with AVX2", "the engine", 0.55))
    threads = {
        "one thread": partial(per_second, threads=1),
        "two threads": partial(per_second, threads=2),
        "two seeds": partial(per_second, threads=2, seeds=2),
    }
    show(
        best_of_turns(threads), ("two threads", "one thread", 1.6), ("two seeds", "one thread", 1.9)
    )
    with clients.tcp_server() as (near, _), line.long_line(near) as far:
        lines = {"near": partial(stored_per_second, near), "far": partial(stored_per_second, far)}
        show(best_of_turns(lines), ("far", "near", 0.95))
    steps: dict[str, Callable[[], float]] = {
        "the state": stepping,
        "terms": partial(stepping, {"cost": {"near": 1}, "reward": {"air": -1}}, "terms", "cost"),
        "objects": partial(stepping, {"observation": "objects"}),
    }
    show(best_of_turns(steps), ("terms", "the state", 0.85), ("objects", "the state", 0.35))


if __name__ == "__main__":
    main()
