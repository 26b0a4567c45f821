"""Has 32 clients step, race, evaluate, train, render, record and hang up on a loopback server.

Every round does the same work, and the server is measured only at rest after it, so the verdict
does not depend on the machine's speed or load. It fails unless everything has been given back.
"""

import argparse
import contextlib
import functools
import gc
import json
import os
import random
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
JOBS_A_ROUND = 8
# Idle threads and abandoned batches take a while to go.
MOST_SECONDS_TO_REST = 180
# Caches fill in the first third of the rounds. Memory leaks if it is then this much higher in every
# round of the last third than in any round of the second.
MEMORY_TOLERANCE = 1.05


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


def train(address: str, dice: random.Random) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = dice.choice([None, folder])
        xworld.train(config=SHORT, steps=8192, checkpoints=1, out=out, address=address)


def client(address: str, seed: int) -> None:
    dice = random.Random(seed)
    jobs = [use_a_batch, evaluate, hold_a_tournament, train]
    for job in dice.choices(jobs, [8, 2, 2, 1], k=JOBS_A_ROUND):
        job(address, dice)


def holdings(pid: int, address: str) -> dict[str, float]:
    names = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            names.append((thread / "comm").read_text().strip())
    counts = {
        # gRPC adds to its own pool whenever the machine is busy, and keeps those threads.
        "threads": len(names) - names.count("event_engine"),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
    }
    status = json.loads(subprocess.check_output([XWORLD, "status", "--json", "--address", address]))
    keys = ("batches", "games", "reserved_bytes", "resident_bytes")
    return counts | {key: status[key] for key in keys}


def wait_for_rest(pid: int, address: str, most: dict[str, float]) -> dict[str, float]:
    deadline = time.monotonic() + MOST_SECONDS_TO_REST
    while True:
        time.sleep(1)
        held = holdings(pid, address)
        kept = [f"{held[key]} {key}, over {most[key]}" for key in most if held[key] > most[key]]
        if not kept:
            return held
        if time.monotonic() > deadline:
            sys.exit(f"the server keeps {'; '.join(kept)}")


def soak(pid: int, address: str, rounds: int) -> None:
    most: dict[str, float] = {"batches": 0, "games": 0, "reserved_bytes": 0}
    memory = []
    for _ in range(rounds):
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(functools.partial(client, address), range(CLIENTS)))
        gc.collect()
        held = wait_for_rest(pid, address, most)
        print(held, flush=True)
        most = {key: held[key] for key in ("threads", "descriptors")} | most
        memory.append(held["resident_bytes"] / 2**20)
    third = rounds // 3
    early, late = max(memory[third:-third]), min(memory[-third:])
    if late > early * MEMORY_TOLERANCE:
        sys.exit(f"the server's memory at rest rose from {early:.0f} to {late:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=45)
    rounds = max(parser.parse_args().rounds, 3)
    with tcp_server(f"--lease={LEASE}") as (address, pid):
        soak(pid, address, rounds)


if __name__ == "__main__":
    main()
