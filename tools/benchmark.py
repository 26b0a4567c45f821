"""Measures XWorld beside the yardstick, and prints both in steps/s and as ratios.

The yardstick is Gymnasium's NumPy CartPole-v1 with 1,024 envs. It is timed before and after each
measurement, on the same core, since a shared machine's speed drifts by the second.
"""

import argparse
import functools
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import gymnasium
import numpy as np
from tqdm import tqdm

import xworld
from xworld._messages import Workload

XWORLD = Path(__file__).resolve().parent.parent / "xworld"

Speed = tuple[float, float]  # Frames/s and steps/s.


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


def bench(path: str, *flags: str) -> Speed:
    command = [str(XWORLD), "bench", "--json", "--path", path, "--repeats", "3", *flags]
    row = json.loads(subprocess.check_output(command))["rows"][0]
    return row["frames_per_second"], row["steps_per_second"]


def bench_on_one_core(path: str, *flags: str) -> Speed:
    with on_one_core():
        return bench(path, *flags)


def bench_pixels(renderer: str, side: int) -> Speed:
    camera = {"renderer": renderer, "width": side, "height": side}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump({"observation": "pixels", "camera": camera}, config)
        config.flush()
        frames = "32" if renderer == "cpu" else "8"
        return bench_on_one_core("engine", "--config", config.name, "--frames", frames)


class PythonWorkload:
    """The same games and recorded actions as `xworld bench`, stepped from Python."""

    @functools.cached_property
    def recording(self) -> Workload:
        command = [str(XWORLD), "bench", "--workload"]
        return Workload.FromString(subprocess.check_output(command))

    def measure(self) -> Speed:
        recording = self.recording
        envs = xworld.VectorEnv(len(recording.seeds), threads=1)
        envs.reset(seed=list(recording.seeds))
        envs.set_state(recording.start)
        actions = [np.frombuffer(step, np.int32).astype(np.int64) for step in recording.actions]
        start = time.perf_counter()
        for step in actions:
            *_, info = envs.step(step)
        seconds = time.perf_counter() - start
        envs.close()
        if info["score"].tolist() != list(recording.final_scores):
            raise RuntimeError("the replayed games diverged from the recorded ones")
        return recording.frames / seconds, len(actions) * envs.num_envs / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many counts")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--only", default="", help="just the rows with this in their name")
    args = parser.parse_args()

    measures: dict[str, Callable[[], Speed]] = {
        "reference, one core": lambda: bench_on_one_core("reference"),
        "engine, one core": lambda: bench_on_one_core("engine"),
        "engine, one core, frame skip 1": lambda: bench_on_one_core("engine", "--frame-skip", "1"),
        "engine, two threads": lambda: bench("engine", "--threads", "2"),
        "gRPC from C++, one thread": lambda: bench("grpc"),
        "Python, private server, one thread": PythonWorkload().measure,
    }
    for renderer, side in itertools.product(("cpu", "gl"), (64, 84)):
        name = f"{side} x {side} RGB by {renderer}, one core"
        measures[name] = functools.partial(bench_pixels, renderer, side)
    measures = {name: measure for name, measure in measures.items() if args.only in name}
    if not measures:
        parser.error(f"no row's name has {args.only!r} in it")
    samples: dict[str, list[tuple[float, ...]]] = {name: [] for name in measures}
    yardsticks = [yardstick()]
    for name in tqdm(list(measures) * args.rounds, disable=None, leave=False):
        frames, steps = measures[name]()
        yardsticks.append(yardstick())
        unit = statistics.mean(yardsticks[-2:])
        samples[name].append((frames, steps, frames / unit, steps / unit))

    keys = ("frames_per_second", "steps_per_second", "frames_in_yardsticks", "steps_in_yardsticks")
    rows = {
        name: list(map(statistics.median, zip(*each, strict=True)))
        for name, each in samples.items()
    }
    if args.json:
        listed = [{"name": name, **dict(zip(keys, row, strict=True))} for name, row in rows.items()]
        print(json.dumps({"yardstick": statistics.median(yardsticks), "rows": listed}, indent=2))
        return
    low, middle, high = min(yardsticks), statistics.median(yardsticks), max(yardsticks)
    print(f"One yardstick is {middle:,.0f} steps/s, and ranged from {low:,.0f} to {high:,.0f}.\n")
    print(f"{'':38}{'frames/s':>12}{'yardsticks':>12}{'steps/s':>12}{'yardsticks':>12}")
    for name, (frames, steps, frame_ratio, step_ratio) in rows.items():
        print(f"{name:38}{frames:12,.0f}{frame_ratio:12.2f}{steps:12,.0f}{step_ratio:12.2f}")
    if {"engine, one core", "reference, one core"} <= rows.keys():
        ratio = rows["engine, one core"][2] / rows["reference, one core"][2]
        print(f"\nThe engine is {ratio:.1f} times as fast as the reference.")


if __name__ == "__main__":
    main()
