"""Trains policies with the server's own PPO."""

import dataclasses
import itertools
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, overload

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.agents import AgentLike, as_agent, is_agent
from xworld._client.arrays import plain
from xworld._client.config import (
    ConfigLike,
    config_name,
    config_texts,
    layers,
    setting_texts,
    sweep_texts,
)
from xworld._client.job import job_path, run_job
from xworld._endpoint import PathLike, ServerOptions
from xworld._envs.seeds import check_seed
from xworld._errors import RequestError
from xworld._eval import data_frames
from xworld._eval.evaluation import check_count, default_name
from xworld._eval.notebook import HasHtml
from xworld._eval.scenarios import StartsLike, scenario_sources

if TYPE_CHECKING:
    from typing_extensions import Unpack  # Type checkers bring it; `typing` has it from 3.11.


@dataclasses.dataclass(frozen=True)
class TrainingRun(HasHtml):
    """One seed's training.

    Attributes:
        seed: With the settings, it fixes every byte of `agent`.
        steps: It trained for this many, which is a whole number of updates.
        seconds: That took this long, without the checkpoints and the report.
        point: Its value of each swept key, as text.
        scores: The last checkpoint's mean score on each task of the suite, or else in a few
            episodes of each world.
        policy: The path of its policy.xww, if it has a folder.
        diverged: It is empty, or says when the run diverged and which policy it kept.
        agent: The bytes of its .xww file.
        curve: The columns of progress.csv, with NaN for an empty cell.
    """

    seed: int
    steps: int
    seconds: float
    point: dict[str, str]
    scores: dict[str, float]
    policy: Path | None
    diverged: str
    agent: bytes = dataclasses.field(repr=False)
    curve: dict[str, NDArray[Any]] = dataclasses.field(repr=False, compare=False)
    _html: str = dataclasses.field(default="", repr=False, compare=False)

    def to_pandas(self) -> data_frames.DataFrame:
        """Returns the `curve`, with a row for each of its points."""
        return data_frames.make(self.curve)


class TrainingRuns(HasHtml, list[TrainingRun]):
    """The runs of several seeds or of a sweep. A notebook shows them side by side."""

    def to_pandas(self) -> data_frames.DataFrame:
        """Returns every run's curve, with its `seed`. Each swept key has a column of text."""
        return data_frames.stacked(
            [({"seed": run.seed} | run.point, run.to_pandas()) for run in self]
        )


class _Arguments(TypedDict, total=False):
    """The arguments of `train` that do not decide its result's type."""

    config: ConfigLike | None
    mix: Sequence[ConfigLike] | None
    starts: StartsLike | None
    steps: int | float | str
    seed: int
    learner: Mapping[str, Any] | None
    start: AgentLike | None
    opponents: AgentLike | Sequence[AgentLike]
    checkpoints: int
    suite: str | None
    out: PathLike | None
    resume: bool
    ray_workers: int | None
    address: str | None
    threads: int | None
    token_file: PathLike | None
    tls_ca: PathLike | None
    reconnect_seconds: float | None


@overload
def train(
    *, seeds: None = None, sweep: None = None, **arguments: "Unpack[_Arguments]"
) -> TrainingRun: ...
@overload
def train(
    *, seeds: int, sweep: Mapping[str, Any] | None = None, **arguments: "Unpack[_Arguments]"
) -> TrainingRuns: ...
@overload
def train(
    *, seeds: None = None, sweep: Mapping[str, Any], **arguments: "Unpack[_Arguments]"
) -> TrainingRuns: ...
def train(
    *,
    config: ConfigLike | None = None,
    mix: Sequence[ConfigLike] | None = None,
    starts: StartsLike | None = None,
    steps: int | float | str = "15M",
    seed: int = 0,
    seeds: int | None = None,
    sweep: Mapping[str, Any] | None = None,
    learner: Mapping[str, Any] | None = None,
    start: AgentLike | None = None,
    opponents: AgentLike | Sequence[AgentLike] = (),
    checkpoints: int = 4,
    suite: str | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    ray_workers: int | None = None,
    address: str | None = None,
    threads: int | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
    reconnect_seconds: float | None = None,
) -> TrainingRun | TrainingRuns:
    """Does what `xworld train` does. With `seeds` or `sweep` it returns a list of the runs.

    A run that diverges keeps its last good policy, and gives a RuntimeWarning.

    Args:
        config: A preset's name, a file or a dict, or a list of those. A reward in it replaces the
            recipe's.
        mix: Several configs in its place, which share the games evenly. By default, three are
            storm and one is normal.
        starts: Scenarios, as for `evaluate`. With `mix`, they are one more world.
        steps: A number, or a text such as "50M".
        seed: With the other arguments, it fixes every byte of the policy.
        seeds: Makes this many runs, from `seed` on.
        sweep: Some keys' values, as in {"learner.entropy": [0.01, 0.03]}. It trains with every
            combination.
        learner: The learner's settings, as in {"hidden": [128, 128, 128]}.
        start: An .xww file to go on from, or "trained" or "racer".
        opponents: Agents to learn to race. "self" stands for the run's own earlier policies.
        checkpoints: It keeps and scores this many policies, and an early one.
        suite: Scores each checkpoint on this suite, for `aggregate`. It needs `out`.
        out: A new folder for the policies, the curves and the report.
        resume: Goes on with the runs in `out`, if there are any.
        ray_workers: Trains on Ray, this many runs at a time. Each has a private server, and takes
            `threads` CPUs, by default one.
        address: With the arguments after it, chooses a server as for `VectorEnv`.
    """
    options = ServerOptions(address, threads, token_file, tls_ca, reconnect_seconds)
    if resume and out is None:
        raise RequestError("resume= needs the run's out=")
    job = pb.TrainingJob(
        worlds=_worlds(config, mix),
        settings=[] if learner is None else setting_texts(learner, "learner"),
        sweep=[] if sweep is None else sweep_texts(sweep),
        steps=str(plain(steps, "steps")) or "''",
        seed=check_seed(seed),
        seeds=None if seeds is None else check_count(seeds, "seeds"),
        checkpoints=check_count(checkpoints, "checkpoints"),
        suite=suite,
        start=None if start is None else _named(start),
        opponents=map(_named, _listed(opponents, "opponents")),
        out=job_path(out),
        resume=bool(resume),
    )
    if starts is not None:
        world = job.worlds.add() if config is None else job.worlds[0]
        world.name = "scenarios"
        world.scenarios.extend(scenario_sources(starts))
    if ray_workers is None:
        update = run_job(options, pb.StartJobRequest(training=job))
    else:
        from xworld._eval.ray import train_on_ray

        update = train_on_ray(options, job, check_count(ray_workers, "ray_workers"))
    shown = zip(update.trained, update.trained_html or itertools.repeat(""), strict=False)
    in_order = sorted(shown, key=lambda each: each[0].number)
    runs = TrainingRuns(_as_run(run, html, job.out) for run, html in in_order)
    runs._html = update.result.html
    for run in runs:
        if run.diverged:
            warnings.warn(f"seed {run.seed}: {run.diverged}", RuntimeWarning, stacklevel=2)
    return runs[0] if seeds is None and sweep is None else runs


def _listed(given: Any, name: str) -> list[Any]:
    if isinstance(given, list | tuple):  # plain() would take a bytearray among them for numbers.
        return list(given)
    listed = [given] if is_agent(given) else plain(given, name)
    if not isinstance(listed, list):
        raise RequestError(f"{name} must be a list, not {given!r:.100}")
    return listed


def _worlds(
    config: ConfigLike | None, mix: Sequence[ConfigLike] | None
) -> list[pb.TrainingJob.World]:
    if mix is None:
        configs = [] if config is None else [config]
    elif config is not None:
        raise RequestError("give config= or mix=, not both")
    elif not (configs := _listed(mix, "mix")):
        raise RequestError("mix must be a list of one or more configs")
    return [
        pb.TrainingJob.World(
            name=" ".join(filter(None, map(config_name, layers(each)))),
            config_texts=config_texts(each),
        )
        for each in configs
    ]


def _named(agent: AgentLike) -> pb.TrainingJob.NamedAgent:
    return pb.TrainingJob.NamedAgent(agent=as_agent(agent), name=default_name(agent))


def _as_run(run: pb.TrainingRun, html: str, out: bytes) -> TrainingRun:
    def column(field: Any) -> NDArray[Any]:
        absent = (field.has_presence and not each.HasField(field.name) for each in run.curve)
        values = (getattr(each, field.name) for each in run.curve)
        return np.array([np.nan if a else value for a, value in zip(absent, values, strict=True)])

    return TrainingRun(
        seed=run.seed,
        steps=run.steps,
        seconds=run.seconds,
        point={setting.key: setting.value for setting in run.point},
        scores={score.task: score.mean for score in run.checkpoints[-1].scores},
        policy=Path(os.fsdecode(out), run.name, "policy.xww") if out else None,
        diverged=run.diverged,
        agent=run.weights,
        curve={field.name: column(field) for field in pb.CurvePoint.DESCRIPTOR.fields},
        _html=html,
    )
