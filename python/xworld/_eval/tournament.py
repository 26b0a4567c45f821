"""Lets agents race each other in the server, which also computes every statistic."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from xworld import _messages as pb
from xworld._client.agents import AgentLike, as_agents, is_agent
from xworld._client.arrays import check_int32
from xworld._client.config import ConfigLike, config_texts
from xworld._client.job import run_job
from xworld._endpoint import PathLike, ServerOptions
from xworld._errors import printable
from xworld._eval import data_frames
from xworld._eval.evaluation import NUM_ENVS, check_count, default_name, make_job
from xworld._eval.notebook import HasHtml


class Tournament(HasHtml):
    """What `race()` found. Print it for the tables of `xworld race`.

    Attributes:
        agents: By name, each with the figures of `xworld race --json`: `agents["racer"].rating`.
        head_to_head: Each agent against each later one, with a `share` and its `share_interval`.
        records: One for each race, whose `players` have their places, scores and endings.
        seating: For each race, the name of each player's agent.
    """

    def __init__(self, result: pb.JobResult) -> None:
        """It comes from `race()`."""
        self._text = result.text
        self._html = result.html
        self.agents = {agent.name: agent for agent in result.standings.agents}
        self.head_to_head = list(result.standings.head_to_head)
        self.records = list(result.standings.records)
        names, players = list(self.agents), result.standings.config.players
        seats = [names[agent] for agent in result.seating]
        self.seating = [seats[first : first + players] for first in range(0, len(seats), players)]

    def to_pandas(self) -> data_frames.DataFrame:
        """Returns a row for each race and player, with the columns of races.csv."""
        players = [player for record in self.records for player in record.players]
        race, seat = np.divmod(np.arange(len(players)), len(self.seating[0]))
        columns = {
            "race": race,
            "episode_seed": np.array([each.episode_seed for each in self.records], np.uint64)[race],
            "player": seat,
            "agent": [name for names in self.seating for name in names],
            **data_frames.fields(players, "grid_slot", "place", "score"),
            "ending": data_frames.endings(players),
            **data_frames.fields(players, "last_frame", "contacts"),
        }
        return data_frames.make(columns | data_frames.totals(players))

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return printable(f"<Tournament of {', '.join(self.agents)} over {len(self.records)} races>")


def race(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    *,
    players: int | None = None,
    races: int = 1024,
    seed: int = 0,
    config: ConfigLike | None = None,
    num_envs: int = NUM_ENVS,
    out: PathLike | None = None,
    replays: str = "all",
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
        seed: This and the arguments after it are those of `evaluate`.
    """
    options = ServerOptions(address, threads, token_file, tls_ca, reconnect_seconds)
    given: Any = agents.values() if isinstance(agents, Mapping) else agents
    given = list(given) if isinstance(given, Iterable) and not is_agent(given) else [given]
    drivers = as_agents(given, "agents")
    names = agents if isinstance(agents, Mapping) else map(default_name, given)
    job = make_job([str(name) for name in names], config, seed, out, replays, resume)
    job.tournament = True
    job.agents.extend(drivers)
    job.plan.episodes = check_int32(races, "races")
    job.num_envs = check_count(num_envs, "num_envs")
    job.config_texts.extend(config_texts(None if players is None else {"players": players}))
    return Tournament(run_job(options, pb.StartJobRequest(evaluation=job)).result)
