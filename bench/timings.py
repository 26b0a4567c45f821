"""Measures XWorld, its peers and an earlier commit in turns, and prints ratios and speeds.

The yardstick is Gymnasium's NumPy CartPole-v1 with 1,024 envs. It is timed before and after each
measurement, on the same core, since a shared machine's speed drifts by the second.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import tables
from clients import XWORLD, Figures
from measures import BENCH, MEASURES, SHARED, is_long, yardstick
from tqdm import tqdm

ROOT = BENCH.parent
# A short measurement is made this often. Other load can only slow one down, so the fastest counts.
TURNS = 3


def check_out(commit: str) -> Path:
    """The commit's files, which are kept for the next run along with their build."""
    find = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{commit}^{{commit}}"]
    name = subprocess.run(
        find, cwd=ROOT, capture_output=True, text=True, check=False
    ).stdout.strip()
    if not name:
        sys.exit(f"xworld: this checkout has no commit {commit}")
    folder = ROOT / ".build/commits" / name[:7]
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", name], cwd=folder, check=True)
    return folder


@contextlib.contextmanager
def measurer(checkout: Path) -> Iterator[Callable[[str], Figures]]:
    """Builds a checkout, and measures it in a process that has its package."""
    subprocess.run([checkout / "xworld", "--help"], stdout=subprocess.DEVNULL, check=True)
    with subprocess.Popen(
        [sys.executable, BENCH / "measures.py"],
        env=os.environ | {"PYTHONPATH": str(checkout / "python")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def measure(name: str) -> Figures:
            assert process.stdout is not None
            print(name, file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                sys.exit(f"xworld: could not measure '{name}' in {checkout}")
            return dict(json.loads(answer))

        yield measure


def speed(figures: Figures) -> float:
    return figures.get("steps") or -figures.get("seconds", 0)


def run(names: list[str], rounds: int, earlier: Path | None) -> tables.Run:
    results = tables.Run(machine(), earlier.name if earlier else None, [], {}, {})
    with contextlib.ExitStack() as stack:
        measure = stack.enter_context(measurer(ROOT))
        measure_earlier = stack.enter_context(measurer(earlier)) if earlier else None
        results.yardsticks.append(yardstick())
        for name in tqdm(names * rounds, disable=None, leave=False):
            turns, earlier_turns = [], []
            for _ in range(1 if is_long(name) else TURNS):
                turns.append(measure(name))
                if measure_earlier and name in SHARED:
                    earlier_turns.append(measure_earlier(name))
            figures = max(turns, key=speed)
            if earlier_turns:
                results.earlier_rows.setdefault(name, []).append(max(earlier_turns, key=speed))
            results.yardsticks.append(yardstick())
            if "steps" in figures:
                figures["yardsticks"] = figures["steps"] / statistics.mean(results.yardsticks[-2:])
            results.rows.setdefault(name, []).append(figures)
    return results


def machine() -> str:
    cpu = Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[0].strip("\t :")
    command = [str(XWORLD), "bench", "--json", "--path=engine", "--num-envs=1", "--repeats=1"]
    target = json.loads(subprocess.check_output(command))["simd_target"]
    return f"{len(os.sched_getaffinity(0))} cores of an {cpu}, whose best SIMD target is `{target}`"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/benchmark", description=__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="the median of this many counts")
    parser.add_argument("--against", metavar="COMMIT", help="build and measure that one too")
    parser.add_argument("--json", action="store_true", help="print every figure instead of tables")
    some = parser.add_mutually_exclusive_group()
    some.add_argument("--only", nargs="+", default=[""], help="just rows with one of these words")
    some.add_argument("--write", action="store_true", help="put the tables in docs/performance.md")
    args = parser.parse_args()
    names = [name for name in MEASURES if any(word.lower() in name.lower() for word in args.only)]
    if not names or args.rounds < 1:
        parser.error("there is nothing to measure")
    results = run(names, args.rounds, check_out(args.against) if args.against else None)
    print(json.dumps(results._asdict(), indent=2) if args.json else tables.everything(results))
    if args.write:
        tables.write(results, ROOT / "docs/performance.md")


if __name__ == "__main__":
    main()
