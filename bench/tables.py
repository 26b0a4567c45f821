"""A run of the benchmark as Markdown."""

import math
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from clients import Figures

START, END = "<!-- Written by tools/benchmark --write. -->", "<!-- End of its tables. -->"

# Each is a figure of one row divided by that of another.
PEERS = [
    ("frames", "Engine", "PufferLib's enduro"),
    ("steps", "Engine, frame skip 1", "PufferLib's enduro"),
    ("frames", "Python", "PufferLib's enduro"),
    ("frames", "Engine", "EnvPool's Highway"),
    ("steps", "Python, pixels", "Procgen's Bigfish"),
    ("steps", "Python, pixels", "Procgen's CoinRun"),
]
LIMITS = [
    ("steps", "Python", "Engine"),
    ("steps", "Python, rollouts of `throttle`", "Python"),
    ("steps", "Python over TCP", "Python"),
    ("steps", "Engine, two threads", "Engine"),
    ("steps", "Engine, 65,536 games", "Engine"),
    ("seconds", "`xworld eval`, far", "`xworld eval`"),
    ("steps", "PPO, far", "PPO"),
]
OTHERS = [
    ("frames", "Engine", "Plain reference"),
    ("frames", "Engine, `varied`", "Engine"),
    ("steps", "Engine, observation version 1", "Engine"),
    ("steps", "Engine, eight players", "Engine"),
    ("steps", "Engine, eight players, observation version 1", "Engine, eight players"),
    ("steps", "Rollouts, far", "Steps, far"),
    ("steps", "Rollouts, overlapped, far", "Rollouts, overlapped"),
]
# The rows that docs/performance.md shows. The command prints them all.
DOCUMENTED = [
    "Engine",
    "Engine, held to AVX2",
    "Engine, eight players",
    "Python",
    "Python, one game",
    "Python, a random half of the games",
    "Python, recording",
    "Python, rollouts of a ReLU network",
    "Python, `get_state` and `set_state`",
    "Python, `get_state` and `set_state`, packed",
    "Python, pixels",
    "Python over TCP",
    "Python over TCP, one game",
    "Python over TCP, pixels",
    "Python over TCP, pixels, compressed",
    "Steps, far",
    "Rollouts, far",
    "`xworld eval`",
    "Server's memory",
    "Client's memory in a rollout",
]
RATES = ("steps", "frames", "yardsticks")


class Run(NamedTuple):
    machine: str
    earlier: str | None  # A commit.
    yardsticks: list[float]
    rows: dict[str, list[Figures]]  # Each has an entry for each round.
    earlier_rows: dict[str, list[Figures]]


def number(value: float) -> str:
    """To three digits."""
    if value >= 1e6:
        return f"{number(value / 1e6)} million"
    places = 2 - math.floor(math.log10(value or 1))
    return f"{round(value, places):,.{max(places, 0)}f}"


def ratio(key: str, tops: list[Figures], bottoms: list[Figures]) -> tuple[str, str]:
    each = [top[key] / bottom[key] for top, bottom in zip(tops, bottoms, strict=True)]
    return number(statistics.median(each)), f"{number(min(each))} to {number(max(each))}"


def table(title: str, head: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> str:
    """The first `words` columns are text."""
    rule = "|" + "---|" * words + "--:|" * (len(head) - words)
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (head, *rows))
    return "\n".join([f"## {title}", "", first, rule, *rest]) if rows else ""


def ratios(title: str, pairs: list[tuple[str, str, str]], run: Run) -> str:
    rows = [
        (
            top,
            bottom,
            key if key == "seconds" else f"{key}/s",
            *ratio(key, run.rows[top], run.rows[bottom]),
        )
        for key, top, bottom in pairs
        if top in run.rows and bottom in run.rows
    ]
    return table(title, ("This", "Against", "In", "Times", "Range"), rows, words=3)


def gains(run: Run) -> str:
    rows = []
    for name, then in run.earlier_rows.items():
        if "steps" in then[0]:
            rows.append((name, *ratio("steps", run.rows[name], then)))
        elif "seconds" in then[0]:
            rows.append((name, *ratio("seconds", then, run.rows[name])))
    return table(f"Against commit {run.earlier}", ("What", "Times as fast", "Range"), rows)


def speeds(run: Run, names: Iterable[str]) -> str:
    rows = []
    for name in names:
        rounds = run.rows[name]
        median = {key: number(statistics.median(one[key] for one in rounds)) for key in rounds[0]}
        rest = ", ".join(f"{value} {key}" for key, value in median.items() if key not in RATES)
        rows.append((name, *(median.get(key, "") for key in RATES), rest))
    return table("Speeds", ("What", "Steps/s", "Frames/s", "Steps in yardsticks", "Also"), rows)


def markdown(run: Run, *more_tables: str) -> str:
    low, middle, high = (number(pick(run.yardsticks)) for pick in (min, statistics.median, max))
    parts = [
        ratios("Against its peers", PEERS, run),
        ratios("Against the limit", LIMITS, run),
        *more_tables,
        f"These tables were measured on {run.machine}.\nEach figure is the median of "
        f"{len(next(iter(run.rows.values())))} rounds, and its range is theirs.\n"
        f"The yardstick was {middle} steps/s, and ranged from {low} to {high}.",
    ]
    return "\n\n".join(filter(None, parts))


def everything(run: Run) -> str:
    return markdown(run, gains(run), ratios("Other ratios", OTHERS, run), speeds(run, run.rows))


def write(run: Run, page: Path) -> None:
    before, rest = page.read_text().split(START)
    tables = markdown(run, speeds(run, DOCUMENTED))
    page.write_text(f"{before}{START}\n\n{tables}\n\n{END}{rest.split(END)[1]}")
