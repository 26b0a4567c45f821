"""What an evaluation found. The server computes every statistic."""

import dataclasses
from typing import NamedTuple

import numpy as np

from xworld import _messages as pb
from xworld._client import analysis, files
from xworld._client.job import job_path, run_job
from xworld._endpoint import PathLike, ServerOptions
from xworld._errors import printable
from xworld._eval import data_frames
from xworld._eval.notebook import HasHtml


class Report(HasHtml):
    """One agent's results. Print it for the tables of `xworld eval`.

    Attributes:
        name: The agent's.
        config: What was played.
        scores: One for each episode, in the order of the seeds. So are the next two.
        episode_seeds: Resetting a game with one plays that episode again.
        endings: The values of `Ending`.
        summary: The statistics, named as in `xworld eval --json`: `summary.score.iqm`.
    """

    def __init__(self, summary: pb.Summary, server: ServerOptions) -> None:
        """Reports come from `evaluate()` and `Report.load()`."""
        self._message = summary.report
        self._text = summary.text
        self._html = summary.html
        self._server = server
        self.summary = summary.report.agents[0]
        self.name = self.summary.name
        self.config = summary.report.config
        records = self.summary.records
        self.scores = np.array([record.score for record in records], np.float64)
        self.episode_seeds = np.array([record.episode_seed for record in records], np.uint64)
        self.endings = np.array([record.ending for record in records], np.int32)

    @classmethod
    def load(
        cls,
        folder: PathLike,
        *,
        agent: str | None = None,
        address: str | None = None,
        token_file: PathLike | None = None,
        tls_ca: PathLike | None = None,
    ) -> "Report":
        """Reads a finished run. `agent` chooses among several, and the rest a server."""
        options = ServerOptions(address, token_file=token_file, tls_ca=tls_ca)
        return _load_report(folder, agent, options)

    def to_pandas(self) -> data_frames.DataFrame:
        """Returns a row for each episode, with the columns of episodes.csv."""
        records = self.summary.records
        contacts = [
            each.last_contact if each.HasField("last_contact") else None for each in records
        ]
        columns = {
            "agent": self.name,
            "episode": range(len(records)),
            "episode_seed": self.episode_seeds,
            "score": self.scores,
            "ending": data_frames.endings(records),
            **data_frames.fields(records, "last_frame", "contacts"),
            "last_contact": [c and pb.Contact.Kind.Name(c.kind).lower() for c in contacts],
            "last_contact_frame": [c.frame if c else np.nan for c in contacts],
        }
        if self.config.HasField("physics"):
            columns |= data_frames.physics(records)
        return data_frames.make(columns | data_frames.totals(records))

    def _for_server(self) -> pb.Report:
        self._message.DiscardUnknownFields()  # A stored pickle may have some that are retired.
        return self._message

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        mean = self.summary.score.mean
        return printable(f"<Report on {self.name}: {len(self.scores)} episodes, mean {mean:,.0f}>")


class Reports(HasHtml, dict[str, Report]):
    """The reports of a suite, a sweep or scenarios, by name. A notebook shows them side by side."""

    def to_pandas(self) -> data_frames.DataFrame:
        """Returns every report's episodes, with its name as `run` and each swept key as text."""
        return data_frames.stacked(
            [
                ({"run": name} | {s.key: s.value for s in each._message.point}, each.to_pandas())
                for name, each in self.items()
            ]
        )


def _load_report(folder: PathLike, agent: str | None, options: ServerOptions) -> Report:
    job = pb.LoadReportJob(folder=job_path(folder), agent=agent)
    loaded = run_job(options, pb.StartJobRequest(load_report=job), sources=[job.folder])
    return Report(loaded.summaries[0], options)


class Interval(NamedTuple):
    """A 95% interval over episodes. If they are too few to give one, it has no bounds."""

    low: float
    high: float


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison:
    """Two agents on the same seeds, as `compare()` found them.

    Attributes:
        difference: The mean of the agent's score, or other metric, less the baseline's.
        probability_of_improvement: The share of seeds that the agent wins, with a tie as half.
            Fewer contacts win.
        episodes: How many were paired: those that both have played.
    """

    agent: str
    baseline: str
    difference: float
    difference_interval: Interval
    probability_of_improvement: float
    probability_interval: Interval
    episodes: int
    _text: str = dataclasses.field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def compare(
    run: Report | PathLike,
    baseline: Report | PathLike,
    *,
    metric: str = "score",
    address: str | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
) -> Comparison:
    """Compares two reports, or runs' folders, seed by seed.

    Their seeds, configs and scenarios must agree. `metric` is as for `aggregate`.
    """
    options = ServerOptions(address, token_file=token_file, tls_ca=tls_ca)
    given = [each._server for each in (run, baseline) if isinstance(each, Report)]
    if given and address is None:
        options = given[0]
    request = pb.CompareRequest(metric=str(metric))
    for side, each in (("run", run), ("baseline", baseline)):
        report = each if isinstance(each, Report) else _load_report(each, None, options)
        getattr(request, side).CopyFrom(report._for_server())
        if not isinstance(each, Report):
            setattr(request, f"{side}_name", files.as_text(each))
    response = analysis.call(options, pb.Request(compare=request)).compared
    found = response.comparisons[0]
    difference, probability = found.difference_interval, found.probability_interval
    return Comparison(
        agent=found.agent,
        baseline=found.baseline,
        difference=found.difference,
        difference_interval=Interval(difference.low, difference.high)
        if found.HasField("difference_interval")
        else Interval(-np.inf, np.inf),
        probability_of_improvement=found.probability_of_improvement,
        probability_interval=Interval(probability.low, probability.high),
        episodes=found.episodes,
        _text=response.text,
    )
