"""Methods over their training runs. The server computes every statistic."""

import os
from collections.abc import Iterable, Iterator, Mapping
from math import nan
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client.job import job_path, run_job
from xworld._endpoint import PathLike, ServerOptions
from xworld._errors import RequestError, printable
from xworld._eval import data_frames
from xworld._eval.notebook import HasHtml
from xworld._eval.report import Report

Runs: TypeAlias = Report | PathLike | Mapping[str, Report] | Iterable["Runs"]


class Aggregate(HasHtml):
    """What `aggregate()` found. Print it for the tables of `xworld aggregate`.

    Attributes:
        methods: By name, each with the figures of `xworld aggregate --json`: `methods["ppo"].iqm`.
        tasks: The names of the configs or scenarios.
        metric: What the figures are of.
        comparisons: Each method against each earlier one, with a `probability_of_improvement`.
    """

    def __init__(self, result: pb.JobResult) -> None:
        """It comes from `aggregate()`."""
        self._text = result.text
        self._html = result.html
        self.methods = {method.name: method for method in result.aggregate.methods}
        self.tasks = list(result.aggregate.tasks)
        self.metric = result.aggregate.metric
        self.comparisons = list(result.aggregate.comparisons)

    def to_pandas(self) -> data_frames.DataFrame:
        """Returns a row for each method, run and task, with the columns of scores.csv."""
        rows = [
            {
                "method": name,
                "run": run,
                "task": task,
                "trained_steps": method.trained_steps if method.HasField("trained_steps") else nan,
                "metric": self.metric,
                "value": method.values[number * method.runs + run] if method.values else nan,
            }
            for name, method in self.methods.items()
            for run in range(method.runs)
            for number, task in enumerate(self.tasks)
        ]
        return data_frames.make(rows)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return printable(f"<Aggregate of {', '.join(self.methods)} on {len(self.tasks)} tasks>")


def aggregate(
    methods: Mapping[str, Runs],
    *,
    metric: str = "score",
    out: PathLike | None = None,
    address: str | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
) -> Aggregate:
    """Compares methods over their training runs and tasks, as `xworld aggregate` does.

    Args:
        methods: For each name, its runs: reports, what a suite or a sweep returned, or folders that
            have runs at any depth.
        metric: "score", "survival", "contacts", "cost" or any term. Only the score is divided by
            77,700.
        out: A folder for a page, its plots as SVG, scores.csv, table.tex and the JSON.
        address: With the next two, chooses a server as for `VectorEnv`.
    """
    if not hasattr(methods, "keys"):
        raise RequestError(f"methods must be a dict of each one's name and runs, not {methods!r}")
    job = pb.AggregateJob(out=job_path(out), metric=str(metric))
    for name, runs in methods.items():
        job.methods.add(name=str(name), runs=_list_runs(runs, str(name)))
    options = ServerOptions(address, token_file=token_file, tls_ca=tls_ca)
    folders = [run.folder for method in job.methods for run in method.runs]
    return Aggregate(run_job(options, pb.StartJobRequest(aggregate=job), sources=folders).result)


def _list_runs(runs: Runs, source: str) -> Iterator[pb.MethodRuns.Run]:
    if isinstance(runs, Report):
        run = pb.MethodRuns.Run(source=source, report=runs._for_server())
        run.report.agents[0].ClearField("records")
        yield pb.MethodRuns.Run.FromString(run.SerializeToString())  # A copy frees the records.
    elif isinstance(runs, str | os.PathLike):
        yield pb.MethodRuns.Run(folder=job_path(runs))
    elif isinstance(runs, Iterable):
        for key, each in runs.items() if isinstance(runs, Mapping) else enumerate(runs):
            yield from _list_runs(each, f"{source}[{key!r}]")
    else:
        raise RequestError(f"{source} must be a report or a folder, not {runs!r}")
