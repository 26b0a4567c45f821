"""Measures what storing a sweep and many scenarios cost, and how the clients' memory grows."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from clients import XWORLD, tcp_server

SWEEP = [
    "--agent=scripted",
    "--episodes=64",
    "--sweep=rivals=0,1,2,3,4",
    "--sweep=shake=0,1,2,3",
    "--sweep=physics.grip=0.6,0.7,0.8,0.9,1",
]
POINTS = 100
SCENARIOS = 1000
EVALUATE = "import xworld; xworld.evaluate('throttle', episodes={}, out='run', address='{}')"
# A child's peak starts at its parent's size, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def cost_of(*command: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", PEAK, *command], cwd=folder)
        return Cost(time.perf_counter() - start, int(peak) / 1024)


def main() -> None:
    evaluate = str(XWORLD), "eval"
    played = cost_of(*evaluate, *SWEEP).seconds
    stored = cost_of(*evaluate, *SWEEP, "--out=run").seconds
    print(f"Storing a sweep: {(stored - played) / POINTS:.3f} s a point (the aim is 0.17)")
    with tempfile.TemporaryDirectory() as folder:
        for number in range(SCENARIOS):
            Path(folder, f"{number}.json").write_text(
                f'{{"cars": [{{"position": {{"x": {number / 200}}}}}]}}'
            )
        common = (*evaluate, "--agent=scripted", "--set=max_frames=600")
        many = cost_of(*common, f"--scenario={folder}", "--episodes=16").seconds
        one = cost_of(
            *common, f"--scenario={folder}/0.json", f"--episodes={16 * SCENARIOS}"
        ).seconds
    print(
        f"{SCENARIOS:,} scenarios against one task: {many / one:.2f} of the time (the aim is 1.5)"
    )
    with tcp_server() as (address, _):
        for episodes in (10_000, 100_000):
            flags = "--agent=throttle", f"--episodes={episodes}", f"--address={address}"
            command = cost_of(*evaluate, *flags, "--out=run").peak_megabytes
            python = cost_of(sys.executable, "-c", EVALUATE.format(episodes, address))
            print(
                f"{episodes:,} episodes: the command takes {command:.0f} MB, "
                f"and Python {python.peak_megabytes:.0f} MB"
            )
    print("The aim is under twice the memory for ten times the episodes.")


if __name__ == "__main__":
    main()
