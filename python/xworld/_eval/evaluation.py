"""Scores an agent or a Python policy on a fixed list of episodes."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, overload

from tqdm import tqdm

from xworld import _messages as pb
from xworld._client import analysis, files
from xworld._client.agents import AgentLike, as_agent, is_agent
from xworld._client.arrays import check_int32, plain
from xworld._client.config import ConfigLike, config_texts, sweep_texts
from xworld._client.endpoint import PathLike, ServerOptions
from xworld._envs.seeds import check_seed
from xworld._errors import RequestError
from xworld._eval import run_folder
from xworld._eval.play import Episode, Job, Policy, Wrapper, play
from xworld._eval.report import Report, load_report, without_records

if TYPE_CHECKING:
    from typing_extensions import Unpack  # Type checkers bring it; `typing` has it from 3.11.

_EPISODES = 4096
NUM_ENVS = 1024


class _Arguments(TypedDict, total=False):
    """The arguments of `evaluate` that do not decide its result's type."""

    episodes: int | None
    seed: int | None
    num_envs: int | None
    config: ConfigLike | None
    wrappers: Sequence[Wrapper]
    name: str | None
    out: PathLike | None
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
) -> dict[str, Report]: ...
@overload
def evaluate(
    policy: Policy | AgentLike, *, sweep: Mapping[str, Any], **arguments: "Unpack[_Arguments]"
) -> dict[str, Report]: ...
@overload
def evaluate(
    policy: Policy | AgentLike,
    *,
    suite: None = None,
    sweep: None = None,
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
    wrappers: Sequence[Wrapper] = (),
    name: str | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    trained_steps: int | None = None,
    ray_workers: int | None = None,
    address: str | None = None,
    threads: int | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
    reconnect_seconds: float | None = None,
    compress: bool = False,
) -> Report | dict[str, Report]:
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
        wrappers: Each takes a Gymnasium vector env and returns one. The first goes innermost.
        name: What the report calls the policy. Default: its own name or path, or else "policy".
        out: A new folder for the report and every episode's replay.
        resume: Goes on with the run in `out`, if there is one. The policy must be the same.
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
    if resume and out is None:
        raise RequestError("resume= needs the run's out=")
    for label, count in (("num_envs", num_envs), ("ray_workers", ray_workers)):
        if count is not None and check_int32(count, label) < 1:
            raise RequestError(f"{label} must be at least 1, not {count}")
    player: Callable[[Job, Sequence[int]], Iterator[Episode]] = play
    if ray_workers is not None:
        from xworld._eval.ray import play_on_ray

        if options.address is None and options.threads is None:
            options = dataclasses.replace(options, threads=1)
        player = lambda job, seeds: play_on_ray(job, seeds, ray_workers)  # noqa: E731

    plan = pb.Plan(
        agents=[{"name": own_name(policy) if name is None else name}],
        config_name=config_name(config),
        seed=check_seed(seed or 0),
        episodes=_EPISODES if episodes is None else check_int32(episodes, "episodes"),
        trained_steps=_check_steps(trained_steps),
    )
    request = pb.PlanEvaluationRequest(plan=plan, config_texts=config_texts(config), suite=suite)
    request.sweep.extend([] if sweep is None else sweep_texts(sweep))
    request.agents.extend([driver] if isinstance(driver, pb.Agent) else [])
    parts = analysis.call(options, pb.Request(plan_evaluation=request)).evaluation.parts
    root = None if out is None else Path(out).expanduser()
    if (
        root
        and parts[0].name
        and not (resume and any((root / part.name / run_folder.PLAN).exists() for part in parts))
    ):
        run_folder.check_unused(root)

    reports = {}
    for part in parts:
        seeds = part.seeds or parts[0].seeds
        games = num_envs or min(NUM_ENVS, -(-part.plan.episodes // (ray_workers or 1)))
        job = Job(driver, tuple(wrappers), part.plan.config, games, options, root is not None)
        folder = (
            run_folder.RunFolder(root / part.name, part, seeds, resume, options) if root else None
        )
        with folder or contextlib.nullcontext():
            reports[part.name] = (
                load_report(root / part.name, None, options)
                if root and folder and folder.finished()
                else _carry_out(part.plan, seeds, job, player, folder)
            )
    if root and sweep is not None:
        points = {"reports": [without_records(report._message) for report in reports.values()]}
        overview = analysis.call_after_play(options, pb.Request(summarise_sweep=points)).overview
        run_folder.store_files(root, overview.files)
    return reports if parts[0].name else reports[""]


def _check_steps(given: int | None) -> int | None:
    steps = plain(given, "trained_steps")
    if steps is not None and not (
        isinstance(steps, int | float) and 0 <= steps <= 10**18 and steps % 1 == 0
    ):
        raise RequestError(f"trained_steps must be a whole number from 0 to 1e18, not {given!r}")
    return None if steps is None else int(steps)


def own_name(policy: Policy | AgentLike) -> str:
    if isinstance(policy, str | os.PathLike):
        return files.as_text(policy)
    name = str(getattr(policy, "__name__", ""))
    return name if name.isidentifier() else "policy"


def config_name(config: ConfigLike | None) -> str:
    if isinstance(config, str | os.PathLike):
        return files.as_text(config)
    return "normal" if config is None else ""


def _carry_out(
    plan: pb.Plan,
    seeds: Sequence[int],
    job: Job,
    player: Callable[[Job, Sequence[int]], Iterator[Episode]],
    folder: run_folder.RunFolder | None,
) -> Report:
    performance = pb.Performance()
    episode_of = {}
    for episode, seed in enumerate(seeds):
        stored = folder.stored(episode) if folder else None
        performance.records.append(stored or pb.EpisodeRecord())
        if stored is None:
            episode_of[seed] = episode

    begin, steps = time.perf_counter(), 0
    if episode_of:
        label = plan.agents[0].name
        played: Any = player(job, list(episode_of))
        with contextlib.closing(played):
            for record, replay in tqdm(played, label, len(episode_of), leave=False, disable=None):
                performance.records[episode_of[record.episode_seed]].CopyFrom(record)
                steps += -(-record.last_frame // job.config.frame_skip)
                if folder:
                    folder.store(episode_of[record.episode_seed], replay)
    performance.steps_per_second = steps / (time.perf_counter() - begin)
    request = pb.Request(summarise={"plan": plan, "performances": [performance]})
    summary = analysis.call_after_play(job.server, request).summary
    if folder:
        folder.finish(summary.report)
    return Report(summary, job.server)
