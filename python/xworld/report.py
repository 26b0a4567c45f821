"""What an evaluation found. The server computes every statistic."""

import dataclasses
from typing import Any

import numpy as np

from xworld import _analysis, _run_folder
from xworld import _messages as pb
from xworld._endpoint import PathLike, ServerOptions
from xworld.errors import RequestError


class Report:
    """One agent's results. Print it for the tables of `xworld eval`.

    Attributes:
        name: The agent's.
        config: What was played.
        scores: One for each episode, in the order of the seeds. So are the next two.
        seeds: Resetting a game with one plays that episode again.
        endings: The values of `Ending`.
        summary: The statistics, named as in `xworld eval --json`: `summary.score.iqm`.
    """

    def __init__(self, summary: pb.Summary, server: ServerOptions) -> None:
        """Reports come from `evaluate()` and `Report.load()`."""
        self._message = summary.report
        self._text = summary.text
        self._server = server
        self.summary = summary.report.agents[0]
        self.name = self.summary.name
        self.config = summary.report.config
        records = self.summary.records
        self.scores = np.array([record.score for record in records], np.float64)
        self.seeds = np.array([record.seed for record in records], np.uint64)
        self.endings = np.array([record.ending for record in records], np.int32)

    @classmethod
    def load(cls, folder: PathLike, agent: str | None = None, **server: Any) -> "Report":
        """Reads a finished run. `agent` chooses among several; `server` is as for `Replay`."""
        stored = _run_folder.read_report(folder)
        chosen = [each for each in stored.agents if agent in (None, each.name)]
        if not chosen or (agent is None and len(chosen) > 1):
            names = [each.name for each in stored.agents]
            raise RequestError(
                f"choose one of {names} with Report.load({str(folder)!r}, agent=...)"
            )
        first = chosen[0]
        plan = pb.Plan(
            agents=[{"name": first.name, "sees_true_state": first.sees_true_state}],
            config=stored.config,
            config_name=stored.config_name,
            seed=stored.seed,
            episodes=first.episodes,
        )
        performance = pb.Performance(records=first.records, steps_per_second=first.steps_per_second)
        options = ServerOptions(**server)
        request = pb.Request(summarise={"plan": plan, "performances": [performance]})
        return cls(_analysis.call(options, request).summary, options)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        mean = self.summary.score.mean
        return f"<Report on {self.name}: {len(self.scores)} episodes, mean {mean:,.0f}>"


@dataclasses.dataclass(frozen=True)
class Comparison:
    """Two agents on the same seeds. The intervals are 95% ones over episodes.

    Attributes:
        difference: The mean of the run's score less the baseline's.
        probability_of_improvement: The share of seeds that the run wins, with a tie as half.
    """

    difference: float
    difference_interval: tuple[float, float]
    probability_of_improvement: float
    probability_interval: tuple[float, float]
    _text: str = dataclasses.field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def compare(run: Report | PathLike, baseline: Report | PathLike, **server: Any) -> Comparison:
    """Compares two reports, or runs' folders, seed by seed. Their seeds and configs must agree."""
    given = [each._server for each in (run, baseline) if isinstance(each, Report)]
    options = given[0] if given and not server else ServerOptions(**server)
    request = pb.CompareRequest()
    for each, message in ((run, request.run), (baseline, request.baseline)):
        if isinstance(each, Report):
            message.CopyFrom(each._message)
        else:
            message.CopyFrom(Report.load(each, **dataclasses.asdict(options))._message)
            message.agents[0].name = f"{each}: {message.agents[0].name}"
    response = _analysis.call(options, pb.Request(compare=request)).compared
    found = response.comparisons[0]
    return Comparison(
        found.difference,
        (found.difference_interval.low, found.difference_interval.high),
        found.probability_of_improvement,
        (found.probability_interval.low, found.probability_interval.high),
        response.text,
    )
