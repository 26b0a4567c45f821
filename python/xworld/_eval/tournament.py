"""Lets agents race each other in the server, which also computes every statistic."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from xworld import _messages as pb
from xworld._client import analysis
from xworld._client.agents import AgentLike, as_agents, is_agent
from xworld._client.arrays import check_int32
from xworld._client.config import ConfigLike, config_texts
from xworld._client.endpoint import PathLike, ServerOptions
from xworld._envs.seeds import check_seed
from xworld._errors import RequestError
from xworld._eval import run_folder
from xworld._eval.evaluation import NUM_ENVS, config_name, own_name
from xworld._eval.play import Job, play_in_server


class Tournament:
    """What `race()` found. Print it for the tables of `xworld race`.

    Attributes:
        agents: By name, each with the figures of `xworld race --json`: `agents["racer"].rating`.
        head_to_head: Each agent against each later one, with a `share` and its `share_interval`.
        records: One for each race, whose `players` have their places, scores and endings.
        seating: For each race, the name of each player's agent.
    """

    def __init__(
        self, overview: pb.Overview, records: list[pb.EpisodeRecord], seating: list[list[int]]
    ) -> None:
        """It comes from `race()`."""
        self._text = overview.text
        self.agents = {agent.name: agent for agent in overview.standings.agents}
        self.head_to_head = list(overview.standings.head_to_head)
        self.records = records
        names = list(self.agents)
        self.seating = [[names[agent] for agent in field] for field in seating]

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Tournament of {', '.join(self.agents)} over {len(self.records)} races>"


def race(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    *,
    players: int | None = None,
    races: int = 1024,
    seed: int = 0,
    config: ConfigLike | None = None,
    num_envs: int = NUM_ENVS,
    out: PathLike | None = None,
    resume: bool = False,
    address: str | None = None,
    threads: int | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
    reconnect_seconds: float | None = None,
) -> Tournament:
    """Plays each seed in every rotation of the grid, as `xworld race` does.

    Args:
        agents: 2 to 64 built-ins' names, paths of .xww or .onnx files, or such files' bytes. A dict
            gives them names.
        players: In each race. Default: the config's, or else one for each agent, up to 8.
        races: In all, up to 1,000,000. They are rounded up to whole rotations.
        seed: With the arguments after it, as for `evaluate`.
    """
    options = ServerOptions(address, threads, token_file, tls_ca, reconnect_seconds)
    given: Any = agents.values() if isinstance(agents, Mapping) else agents
    given = list(given) if isinstance(given, Iterable) and not is_agent(given) else [given]
    drivers = as_agents(given, "agents")
    names = agents if isinstance(agents, Mapping) else map(own_name, given)
    if resume and out is None:
        raise RequestError("resume= needs the run's out=")
    plan = pb.Plan(
        agents=[{"name": str(name)} for name in names],
        config_name=config_name(config),
        seed=check_seed(seed),
        episodes=check_int32(races, "races"),
    )
    texts = config_texts(config, None if players is None else {"players": players})
    request = pb.PlanEvaluationRequest(
        plan=plan, config_texts=texts, agents=drivers, tournament=True
    )
    (part,) = analysis.call(options, pb.Request(plan_evaluation=request)).evaluation.parts
    seats = part.plan.config.players
    seating = [part.seating[first : first + seats] for first in range(0, len(part.seating), seats)]
    games = min(check_int32(num_envs, "num_envs"), len(seating) // seats)
    job = Job(drivers[0], (), part.plan.config, games, options, out is not None)
    root = None if out is None else Path(out).expanduser()
    folder = run_folder.RunFolder(root, part, part.seeds, resume, options) if root else None
    with folder or contextlib.nullcontext():
        records = _play(job, drivers, part.seeds, seating, folder)
        summarise = pb.Request(summarise_tournament={"plan": part.plan, "records": records})
        overview = analysis.call_after_play(options, summarise).overview
        if root:
            run_folder.store_files(root, overview.files)
    return Tournament(overview, records, seating)


def _play(
    job: Job,
    agents: list[pb.Agent],
    seeds: Sequence[int],
    seating: list[list[int]],
    folder: run_folder.RunFolder | None,
) -> list[pb.EpisodeRecord]:
    """One rotation at a time, in which a seed tells the race."""
    races, players = range(len(seeds)), job.config.players
    records = {i: stored for i in races if folder and (stored := folder.stored(i))}
    with tqdm(None, "racing", len(races), initial=len(records), leave=False, disable=None) as bar:
        for rotation in range(players):
            if not (race_of := {seeds[i]: i for i in races[rotation::players] if i not in records}):
                continue
            seats = [agent for i in race_of.values() for agent in seating[i]]
            start = pb.StartListRequest(seeds=list(race_of), agents=agents, seating=seats)
            played: Any = play_in_server(job, start)
            with contextlib.closing(played):
                for record, replay in played:
                    records[race_of[record.episode_seed]] = record
                    if folder:
                        folder.store(race_of[record.episode_seed], replay)
                    bar.update()
    return [records[i] for i in races]
