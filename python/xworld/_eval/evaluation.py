"""Scores an agent or a Python policy on a fixed list of episodes."""

import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, overload

from xworld import _messages as pb
from xworld._client import files
from xworld._client.agents import AgentLike, as_agent, is_agent
from xworld._client.arrays import check_int32, plain
from xworld._client.config import ConfigLike, config_name, config_texts, sweep_texts
from xworld._client.job import job_path, run_job
from xworld._endpoint import PathLike, ServerOptions
from xworld._envs.seeds import check_seed
from xworld._errors import RequestError
from xworld._eval.play import EpisodeRunner, Policy, Wrapper
from xworld._eval.report import Report, Reports
from xworld._eval.scenarios import StartsLike, scenario_sources

if TYPE_CHECKING:
    from typing_extensions import Unpack  # Type checkers bring it; `typing` has it from 3.11.

_EPISODES = 4096
_SUITE_EPISODES = 1024
NUM_ENVS = 1024


class _Arguments(TypedDict, total=False):
    """The arguments of `evaluate` that do not decide its result's type."""

    episodes: int | None
    seed: int | None
    num_envs: int | None
    config: ConfigLike | None
    temperature: float
    wrappers: Sequence[Wrapper]
    name: str | None
    out: PathLike | None
    replays: str
    resume: bool
    trained_steps: int | None
    ray_workers: int | None
    address: str | None
    threads: int | None
    token_file: PathLike | None
    tls_ca: PathLike | None
    reconnect_seconds: float | None
    compress: bool


@overload
def evaluate(
    policy: Policy | AgentLike, *, suite: str, **arguments: "Unpack[_Arguments]"
) -> Reports: ...
@overload
def evaluate(
    policy: Policy | AgentLike, *, sweep: Mapping[str, Any], **arguments: "Unpack[_Arguments]"
) -> Reports: ...
@overload
def evaluate(
    policy: Policy | AgentLike, *, starts: StartsLike, **arguments: "Unpack[_Arguments]"
) -> Reports: ...
@overload
def evaluate(
    policy: Policy | AgentLike,
    *,
    suite: None = None,
    sweep: None = None,
    starts: None = None,
    **arguments: "Unpack[_Arguments]",
) -> Report: ...
def evaluate(
    policy: Policy | AgentLike,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    num_envs: int | None = None,
    config: ConfigLike | None = None,
    suite: str | None = None,
    sweep: Mapping[str, Any] | None = None,
    starts: StartsLike | None = None,
    temperature: float = 0.0,
    wrappers: Sequence[Wrapper] = (),
    name: str | None = None,
    out: PathLike | None = None,
    replays: str = "all",
    resume: bool = False,
    trained_steps: int | None = None,
    ray_workers: int | None = None,
    address: str | None = None,
    threads: int | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
    reconnect_seconds: float | None = None,
    compress: bool = False,
) -> Report | Reports:
    """Plays each episode to its end, and returns the report. It is that of `xworld eval`.

    Args:
        policy: An agent, which the server runs: a built-in's name, the path of an .xww or .onnx
            file, or such a file's bytes. Or a callable from batches of observations to actions.
            Row i is always slot i, and the shape never changes; the actions of slots that are
            between episodes are ignored. If it has `reset(mask)`, that is called before those
            slots' first action of an episode.
        episodes: Up to 1,000,000. Default: 4,096.
        seed: Chooses the list of episodes. Default: 0.
        num_envs: Games at a time. Default: 1,024, or a worker's share of `episodes` if fewer.
        config: A preset's name, a file or a dict, or a list of those.
        suite: "standard-v0" or "transfer-v0" fixes the episodes and the seed, and returns a report
            for each of its presets, by name. `config` may then set only observation, camera, action
            and reward.
        sweep: Some keys' values, as in {"physics.grip": [0.5, 1]}. It returns a report for every
            combination, by names such as "physics.grip=0.5".
        starts: Scenarios for the episodes to start from. It returns a report for each, by name. One
            is a .json or .textproto file, "replay.xwr@FRAME", a folder of files, a built-in's name
            or "all", or a GameState. Give several as a list, or as a dict by name; in those, one
            may also be a dict of a GameState's fields.
        temperature: An agent that is a network samples its actions at this, as in a rollout.
        wrappers: Each takes a Gymnasium vector env and returns one. The first goes innermost.
        name: What the report calls the policy. Default: its own name or path, or else "policy".
        out: A new folder for the report and the replays.
        replays: Which episodes' replays `out` keeps: "all", "none", or "worst:N".
        resume: Goes on with the run in `out`, if there is one. A callable first plays up to 64 of
            the stored episodes again, and is refused unless they come out the same.
        trained_steps: How long the policy was trained, for `aggregate`.
        ray_workers: Plays on Ray, in this many tasks at a time. Each has a private server and a
            copy of the policy, and takes `threads` CPUs, by default one.
        address: With the arguments after it, chooses a server as for `VectorEnv`.
    """
    options = ServerOptions(address, threads, token_file, tls_ca, reconnect_seconds, compress)
    driver: Any = as_agent(policy) if is_agent(policy) else policy  # type: ignore[arg-type]
    if not isinstance(driver, pb.Agent) and not callable(driver):
        raise RequestError(
            f"a policy is an agent, or a callable from observations to actions, not {policy!r}"
        )
    if isinstance(driver, pb.Agent) and len(wrappers) > 0:
        raise RequestError("wrappers run here, and so cannot serve an agent, which the server runs")
    if suite is not None and (episodes, seed) != (None, None):
        raise RequestError("a suite fixes the episodes and the seed; leave those out")
    if ray_workers is not None and options.address is None and options.threads is None:
        options = dataclasses.replace(options, threads=1)
    job = make_job(
        [default_name(policy) if name is None else name], config, seed or 0, out, replays, resume
    )
    job.plan.episodes = _EPISODES if episodes is None else check_int32(episodes, "episodes")
    if (steps := _check_steps(trained_steps)) is not None:
        job.plan.trained_steps = steps
    job.suite = suite or ""
    job.sweep.extend([] if sweep is None else sweep_texts(sweep))
    job.scenarios.extend([] if starts is None else scenario_sources(starts))
    if not isinstance(number := plain(temperature, "temperature"), int | float):
        raise RequestError(f"temperature must be a number, not {temperature!r}")
    job.plan.temperature = number
    job.agents.extend([driver] if isinstance(driver, pb.Agent) else [])
    job.client_plays = ray_workers is not None or not job.agents

    workers = 1 if ray_workers is None else check_count(ray_workers, "ray_workers")
    listed = _SUITE_EPISODES if suite else job.plan.episodes * max(len(job.scenarios), 1)
    share = -(-max(listed, 1) // workers)
    job.num_envs = min(NUM_ENVS, share) if num_envs is None else check_count(num_envs, "num_envs")
    play: Any = EpisodeRunner(driver, tuple(wrappers), job.num_envs, options)
    if ray_workers is not None:
        from xworld._eval.ray import play_on_ray

        play = functools.partial(play_on_ray, play, workers)
    update = run_job(options, pb.StartJobRequest(evaluation=job), play=play)
    reports = Reports({summary.name: Report(summary, options) for summary in update.summaries})
    reports._html = update.result.html
    return reports.get("", reports)


def make_job(
    names: Sequence[str],
    config: ConfigLike | None,
    seed: int,
    out: PathLike | None,
    replays: str,
    resume: bool,
) -> pb.EvaluationJob:
    """Fills in what evaluations and tournaments have in common."""
    if resume and out is None:
        raise RequestError("resume= needs the run's out=")
    if not all(isinstance(name, str) for name in names):
        raise RequestError(f"names must be strings, not {list(names)!r}")
    plan = pb.Plan(
        agents=[{"name": name} for name in names],
        config_name=config_name("normal" if config is None else config),
        seed=check_seed(seed),
        replays=str(replays),
    )
    return pb.EvaluationJob(
        plan=plan,
        config_texts=config_texts(config),
        out=job_path(out),
        resume=bool(resume),
        send_records=True,
    )


def check_count(count: int, label: str) -> int:
    if (number := check_int32(count, label)) < 1:
        raise RequestError(f"{label} must be at least 1, not {count}")
    return number


def _check_steps(given: int | None) -> int | None:
    steps = plain(given, "trained_steps")
    if steps is not None and not (
        isinstance(steps, int | float) and 0 <= steps <= 10**18 and steps % 1 == 0
    ):
        raise RequestError(f"trained_steps must be a whole number from 0 to 1e18, not {given!r}")
    return None if steps is None else int(steps)


def default_name(policy: Policy | AgentLike) -> str:
    if isinstance(policy, str | os.PathLike):
        return files.as_text(policy)
    name = str(getattr(policy, "__name__", ""))
    return name if name.isidentifier() else "policy"
