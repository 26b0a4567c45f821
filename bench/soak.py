"""Has 32 clients step, roll out, race, evaluate, render, record and hang up on a loopback server.

It fails unless the server's memory, threads and descriptors are flat between the second and the
last quarter of the run, and everything has been given back at the end.
"""

import argparse
import functools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from clients import XWORLD, tcp_server
from tqdm import tqdm

import xworld

CLIENTS = 32
LEASE = 3
CONFIGS: list[xworld.ConfigLike] = [
    "normal",
    "storm",
    ["varied", {"observation_dtype": "float16"}],
    {"observation": "pixels"},
    {"observation": "both", "camera": {"renderer": "gl", "width": 32, "height": 32}},
]
SHORT = {"max_frames": 400}
# How far each may rise, as a share. Clients come and go, so none is constant.
TOLERANCES = {"memory (MiB)": 0.1, "threads": 0.2, "descriptors": 0.2}


def use_a_batch(address: str, dice: random.Random) -> None:
    kinds: list[Callable[..., xworld.VectorEnv]] = [
        xworld.VectorEnv,
        xworld.VectorEnv,
        functools.partial(xworld.VectorEnv, opponents=["racer", "scripted"]),
        functools.partial(xworld.RaceEnv, players=dice.randint(2, 4)),
    ]
    envs = dice.choice(kinds)(
        dice.randint(1, 64),
        dice.choice(CONFIGS),
        address=address,
        compress=dice.random() < 0.5,
        render_size=(96, 54),
    )
    envs.reset()
    with tempfile.TemporaryDirectory() as folder:
        if dice.random() < 0.3:
            envs.record(folder, [0])
        for _ in range(dice.randint(1, 40)):
            envs.step(envs.action_space.sample())
        if dice.random() < 0.3:
            envs.rollout("trained", dice.randint(1, 8), temperature=1)
        if dice.random() < 0.3:
            envs.render_games([0])
        if dice.random() < 0.5:
            envs.close()
        elif dice.random() < 0.5:
            envs.send(envs.action_space.sample())
        else:
            envs.send_rollout("trained", 8)
        del envs  # Unless it was closed, it hangs up in mid-call and is left to its lease.


def evaluate(address: str, dice: random.Random) -> None:
    policies: list[Any] = ["trained", "scripted", lambda seen: np.full(len(seen), 7)]
    with tempfile.TemporaryDirectory() as folder:
        out = dice.choice([None, folder])
        xworld.evaluate(dice.choice(policies), episodes=16, config=SHORT, out=out, address=address)


def hold_a_tournament(address: str, dice: random.Random) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = dice.choice([None, folder])
        xworld.race(["racer", "random"], races=16, config=SHORT, out=out, address=address)


def client(address: str, seed: int, deadline: float) -> int:
    dice = random.Random(seed)
    batches = 0
    while time.monotonic() < deadline:
        (job,) = dice.choices([use_a_batch, evaluate, hold_a_tournament], [4, 1, 1])
        job(address, dice)
        batches += 1
    return batches


def usage(pid: int) -> list[float]:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    counts = [len(os.listdir(f"/proc/{pid}/{kind}")) for kind in ("task", "fd")]
    return [pages * os.sysconf("SC_PAGESIZE") / 2**20, *counts]


def soak(pid: int, address: str, seconds: int) -> list[str]:
    """Returns what is wrong."""
    with ThreadPoolExecutor(CLIENTS) as pool:
        deadline = time.monotonic() + seconds
        clients = [pool.submit(client, address, seed, deadline) for seed in range(CLIENTS)]
        samples = []
        for _ in tqdm(range(seconds), disable=None, leave=False):
            time.sleep(1)
            samples.append(usage(pid))
        print(f"{sum(each.result() for each in clients):,} batches in {seconds} seconds")

    problems = []
    for (name, tolerance), values in zip(
        TOLERANCES.items(), zip(*samples, strict=True), strict=True
    ):
        quarters = [
            statistics.median(values[i * seconds // 4 : (i + 1) * seconds // 4]) for i in range(4)
        ]
        print(f"{name:14}" + "".join(f"{value:8.0f}" for value in quarters))
        if quarters[3] > quarters[1] * (1 + tolerance):
            problems.append(f"{name} rose")
    time.sleep(2 * LEASE)
    status = json.loads(subprocess.check_output([XWORLD, "status", "--json", "--address", address]))
    kept = [key for key in ("batches", "games", "reserved_bytes") if status[key] != 0]
    return problems + [f"{status[key]} {key} were never freed" for key in kept]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = max(parser.parse_args().seconds, 4)
    with tcp_server(f"--lease={LEASE}") as (address, pid):
        problems = soak(pid, address, seconds)
    sys.exit("; ".join(problems) or None)


if __name__ == "__main__":
    main()
