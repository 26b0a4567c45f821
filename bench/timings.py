"""Measures XWorld, its peers and the yardstick in one run, and prints speeds and ratios.

The yardstick is Gymnasium's NumPy CartPole-v1 with 1,024 envs. It is timed before and after each
measurement, on the same core, since a shared machine's speed drifts by the second.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import clients
import gymnasium
import line
import numpy as np
from clients import PIXELS, XWORLD, Figures
from tqdm import tqdm

BENCH = Path(__file__).resolve().parent

ENGINE = "engine, one core"
SKIP_1 = "engine, one core, frame skip 1"
PICTURES = "Python, pixels, private server"
ENDURO = "peer: PufferLib enduro"
# Each is a figure of one row divided by that of another.
RATIOS = [
    ("frames", ENGINE, "reference, one core"),
    ("steps", "engine, two threads", ENGINE),
    ("steps", "engine, one core, 65,536 games", ENGINE),
    ("seconds", "xworld eval, 60 ms away", "xworld eval"),
    ("steps", "rollouts, 60 ms away", "steps, 60 ms away"),
    ("steps", "PPO, 60 ms away", "PPO"),
    ("bytes a step", "Python, pixels, TCP", "Python, pixels, TCP, compressed"),
    ("steps", ENGINE, "peer: EnvPool Highway"),
    ("frames", ENGINE, "peer: EnvPool Highway"),
    ("steps", PICTURES, "peer: EnvPool Procgen Bigfish"),
    ("steps", PICTURES, "peer: EnvPool Procgen CoinRun"),
    ("steps", SKIP_1, ENDURO),
    ("frames", ENGINE, ENDURO),
]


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


def bench(path: str, *flags: str) -> Figures:
    command = [str(XWORLD), "bench", "--json", "--path", path, "--repeats", "3", *flags]
    row = json.loads(subprocess.check_output(command))["rows"][0]
    return {"frames": row["frames_per_second"], "steps": row["steps_per_second"]}


def bench_on_one_core(path: str, *flags: str) -> Figures:
    with on_one_core():
        return bench(path, *flags)


def bench_pixels(renderer: str) -> Figures:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump(PIXELS | {"camera": {"renderer": renderer}}, config)
        config.flush()
        frames = "32" if renderer == "cpu" else "8"
        return bench_on_one_core("engine", "--config", config.name, "--frames", frames)


@cache
def envpool_python() -> str:
    script = "source toolchain.sh && environment peers"
    return (
        subprocess.check_output(
            ["bash", "-c", script], cwd=BENCH.parent / "tools", text=True
        ).strip()
        + "/bin/python"
    )


def peer(name: str, frames_per_step: int, python: str | None = None) -> Figures:
    command = [os.path.abspath(python or envpool_python()), str(BENCH / "peers.py"), name]
    with on_one_core(), tempfile.TemporaryDirectory() as folder:  # PufferLib leaves a link in it.
        steps = float(subprocess.check_output(command, cwd=folder).split()[-1])
    return {"frames": steps * frames_per_step, "steps": steps}


def all_measures(pufferlib: str | None) -> dict[str, Callable[[], Figures]]:
    measures: dict[str, Callable[[], Figures]] = {
        "reference, one core": partial(bench_on_one_core, "reference", "--frames=64"),
        SKIP_1: partial(bench_on_one_core, "engine", "--frame-skip=1", "--frames=256"),
        "engine, two threads": partial(bench, "engine", "--threads=2"),
        ENGINE: partial(bench_on_one_core, "engine"),
        "engine, one core, 65,536 games": partial(
            bench_on_one_core, "engine", "--num-envs=65536", "--frames=32"
        ),
        "engine, one core, pixels by cpu": partial(bench_pixels, "cpu"),
        "engine, one core, pixels by gl": partial(bench_pixels, "gl"),
        "C++, TCP": partial(bench, "grpc"),
        "Python, private server": clients.private,
        "Python, private server, recording": clients.recording,
        "Python, TCP": clients.over_tcp,
        "Python, TCP, two envs overlapped": clients.overlapped,
        "Python, one game, private server": clients.round_trip,
        "Python, one game, TCP": clients.round_trip_over_tcp,
        PICTURES: partial(clients.private, PIXELS, frames=64),
        "Python, pixels, TCP": partial(clients.over_tcp, PIXELS),
        "Python, pixels, TCP, compressed": partial(clients.over_tcp, PIXELS, compress=True),
        "xworld eval": line.eval_locally,
        "xworld eval, 60 ms away": line.eval_across_the_line,
        "steps, 60 ms away": line.steps_across_the_line,
        "rollouts, 60 ms away": line.rollouts_across_the_line,
        "rollouts, overlapped": partial(line.overlapped_rollouts, far=False),
        "rollouts, overlapped, 60 ms away": partial(line.overlapped_rollouts, far=True),
        "PPO": partial(line.ppo, far=False),
        "PPO, 60 ms away": partial(line.ppo, far=True),
        "server's memory": clients.memory,
        "peer: EnvPool Highway": partial(peer, "Highway-v0", 15),
        "peer: EnvPool Procgen Bigfish": partial(peer, "BigfishEasy-v0", 1),
        "peer: EnvPool Procgen CoinRun": partial(peer, "CoinrunEasy-v0", 1),
    }
    if pufferlib:
        measures[ENDURO] = partial(peer, "enduro", 1, pufferlib)
    return measures


def print_table(rows: dict[str, Figures], ratios: Figures, yardsticks: list[float]) -> None:
    low, middle, high = min(yardsticks), statistics.median(yardsticks), max(yardsticks)
    print(f"One yardstick is {middle:,.0f} steps/s, and ranged from {low:,.0f} to {high:,.0f}.\n")
    print(f"{'':36}{'frames/s':>12}{'yardsticks':>12}{'steps/s':>12}{'yardsticks':>12}")
    for name, figures in rows.items():
        rest = dict(figures)
        cells = "".join(
            f"{rest.pop(key):12,.0f}{rest.pop(key + ' in yardsticks'):12.3f}"
            for key in ("frames", "steps")
            if key in rest
        )
        print(f"{name:36}{cells}" + "".join(f"  {value:,.2f} {key}" for key, value in rest.items()))
    print()
    for name, ratio in ratios.items():
        print(f"{ratio:10,.2f}  {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many counts")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--only", nargs="+", default=[""], help="just rows with one of these words")
    parser.add_argument("--pufferlib", metavar="PYTHON", help="a Python that has PufferLib 3")
    args = parser.parse_args()
    measures = all_measures(args.pufferlib)
    names = [name for name in measures if any(word in name for word in args.only)]
    if not names or args.rounds < 1:
        parser.error("there is nothing to measure")

    samples: dict[str, list[Figures]] = {name: [] for name in names}
    yardsticks = [yardstick()]
    for name in tqdm(names * args.rounds, disable=None, leave=False):
        figures = measures[name]()
        yardsticks.append(yardstick())
        for key in {"frames", "steps"} & figures.keys():
            figures[f"{key} in yardsticks"] = figures[key] / statistics.mean(yardsticks[-2:])
        samples[name].append(figures)

    rows = {
        name: {key: statistics.median(one[key] for one in each) for key in each[0]}
        for name, each in samples.items()
    }
    ratios = {
        f"{key}: {top} / {bottom}": statistics.median(
            a[key] / b[key] for a, b in zip(samples[top], samples[bottom], strict=True)
        )
        for key, top, bottom in RATIOS
        if top in rows and bottom in rows
    }
    if args.json:
        print(json.dumps({"yardsticks": yardsticks, "rows": rows, "ratios": ratios}, indent=2))
    else:
        print_table(rows, ratios, yardsticks)


if __name__ == "__main__":
    main()
