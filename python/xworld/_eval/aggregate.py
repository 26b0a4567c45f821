"""Methods over their training runs. The server computes every statistic."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client import analysis, files
from xworld._client.endpoint import PathLike, ServerOptions
from xworld._errors import RequestError
from xworld._eval import run_folder
from xworld._eval.report import Report, without_records

Runs: TypeAlias = Report | PathLike | Mapping[str, Report] | Iterable["Runs"]


class Aggregate:
    """What `aggregate()` found. Print it for the tables of `xworld aggregate`.

    Attributes:
        methods: By name, each with the figures of `xworld aggregate --json`: `methods["ppo"].iqm`.
        tasks: The names of the configs.
        comparisons: Each method against each earlier one, with a `probability_of_improvement`.
    """

    def __init__(self, overview: pb.Overview) -> None:
        """It comes from `aggregate()`."""
        self._text = overview.text
        self.methods = {method.name: method for method in overview.aggregate.methods}
        self.tasks = list(overview.aggregate.tasks)
        self.comparisons = list(overview.aggregate.comparisons)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Aggregate of {', '.join(self.methods)} on {len(self.tasks)} tasks>"


def aggregate(
    methods: Mapping[str, Runs],
    *,
    out: PathLike | None = None,
    address: str | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
) -> Aggregate:
    """Compares methods over their training runs and tasks, as `xworld aggregate` does.

    Args:
        methods: For each name, its runs: reports, what a suite or a sweep returned, or folders that
            have runs at any depth.
        out: A folder for a page, its plots as SVG, and the JSON.
        address: With the next two, chooses a server as for `VectorEnv`.
    """
    if not hasattr(methods, "keys"):
        raise RequestError(f"methods must be a dict of each one's name and runs, not {methods!r}")
    request = pb.AggregateRunsRequest()
    for name, runs in methods.items():
        request.methods.add(name=str(name), runs=_list_runs(runs, str(name)))
    options = ServerOptions(address, token_file=token_file, tls_ca=tls_ca)
    overview = analysis.call(options, pb.Request(aggregate_runs=request)).overview
    if out is not None:
        folder = Path(out).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        run_folder.store_files(folder, overview.files)
    return Aggregate(overview)


def _list_runs(runs: Runs, source: str) -> Iterator[pb.MethodRuns.Run]:
    if isinstance(runs, Report):
        yield pb.MethodRuns.Run(source=source, report=without_records(runs._message))
    elif isinstance(runs, str | os.PathLike):
        if not (folders := run_folder.find_runs(runs)):
            raise RequestError(f"'{runs}' holds no run that an evaluation wrote")
        for folder in folders:
            report = without_records(run_folder.read_report(folder))
            yield pb.MethodRuns.Run(source=files.as_text(folder), report=report)
    elif isinstance(runs, Iterable):
        for key, each in runs.items() if isinstance(runs, Mapping) else enumerate(runs):
            yield from _list_runs(each, f"{source}[{key!r}]")
    else:
        raise RequestError(f"{source} must be a report or a folder, not {runs!r}")
