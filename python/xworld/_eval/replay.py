"""Recorded episodes."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client import analysis, files
from xworld._client.agents import AgentLike, as_agent
from xworld._client.arrays import check_int32
from xworld._endpoint import PathLike, ServerOptions
from xworld._envs.env import Ending
from xworld._envs.painter import Painter
from xworld._errors import RequestError, printable
from xworld._eval import notebook, playback
from xworld._eval.playback import MAX_MEBIBYTES, Transitions


class Replay:
    """A replay file, verified by playing it again. `len(replay)` is its number of steps.

    Args:
        path: The file. One that is damaged or does not play as recorded raises `RequestError`.
        address: With the next two, chooses a server as for `VectorEnv`.

    Attributes:
        path: Its file. For one that `take_over` made, this only names it until it is saved.
        config: The episode's whole config.
        tag: The label that `configure()` gave it.
        episode_seed: Unless it is `staged`, resetting a game with this starts it again.
        staged: Whether it starts from a state that was set, forked or under way.
        score: Where it got to.
        ending: An `Ending`, which is `RUNNING` if the recording stopped first.
        players: In a race, how each one did. `score` and `ending` are then the first's.
        totals: The sum of each term, and the cost. In a race they are the first player's.
        actions: One for each step, and in a race for each player.
        timeline: The events, each with a `kind`, a `frame` and a `score`, and in a race a `player`.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        address: str | None = None,
        token_file: PathLike | None = None,
        tls_ca: PathLike | None = None,
    ) -> None:
        server = ServerOptions(address, token_file=token_file, tls_ca=tls_ca)
        self._open(files.read(path, MAX_MEBIBYTES), Path(path), server)

    def _open(self, file: bytes, path: Path, server: ServerOptions) -> None:
        self.path = path
        self._server = server
        self._file = file
        request = pb.Request(verify_replay={"file": self._file})
        verified = analysis.call(self._server, request).verified
        verdict = verified.verdict
        if not verdict.verified:
            raise RequestError(f"{path}: {verdict.problem}")
        self.config = verdict.config
        self.tag = verdict.tag
        self.episode_seed = verdict.outcome.episode_seed
        self.staged = verdict.staged
        self.score = verdict.outcome.score
        self.ending = Ending(verdict.outcome.ending)
        self.totals = verdict.totals[0]
        self.timeline = list(verdict.timeline)
        self._frames = (verdict.first_frame, verdict.outcome.last_frame)
        self.players = list(verdict.outcome.players)
        for player, totals in zip(self.players, verdict.totals, strict=False):
            player.totals.CopyFrom(totals)
        shape = (verdict.steps, len(self.players)) if self.players else (verdict.steps,)
        self.actions: NDArray[Any] = (
            np.frombuffer(verified.actions, "<i4").reshape(shape).astype(np.int64)
            if self.config.action == pb.Config.DISCRETE
            else np.frombuffer(verified.actions, "<f4").reshape(*shape, -1).copy()
        )

    @functools.cached_property
    def totals(self) -> pb.Totals:
        """Plays the file again for a pickle of 0.2, which was stored without the totals."""
        self._open(self._file, self.path, self._server)
        return self.totals

    def __len__(self) -> int:
        return len(self.actions)

    def __repr__(self) -> str:
        return printable(
            f"<Replay {self.path}: {len(self)} steps, {self.score:,.0f}, {self.ending.name}>"
        )

    def _repr_html_(self) -> str:
        return notebook.replay_html(self._server, self._file, files.as_text(self.path))

    def _ask(self, call: str, player: int, **fields: Any) -> pb.Response:
        fields |= {"file": self._file, "player": check_int32(player, "player")}
        request: dict[str, Any] = {call: fields}
        return analysis.call(self._server, pb.Request(**request))

    def state(self, step: int) -> pb.GameState:
        """Returns the state after `step` steps, from 0 to `len(self)`. -1 is the last."""
        if not -len(self) - 1 <= check_int32(step, "step") <= len(self):
            raise RequestError(f"step must be from 0 to {len(self)}, not {step}")
        first, last = self._frames
        frame = min(first + int(step) % (len(self) + 1) * self.config.frame_skip, last)
        request = pb.Request(seek_replay={"file": self._file, "frame": frame})
        return analysis.call(self._server, request).state

    def transitions(
        self, observation: str | None = None, *, camera: dict[str, Any] | None = None
    ) -> Transitions:
        """Plays the episode again. The arguments replace those keys of the recorded config."""
        keys = {"observation": observation, "camera": camera}
        changes = {key: value for key, value in keys.items() if value is not None}
        one = iter([(self.path, playback.parse(self._file, self.path))])
        return next(playback.play(one, self.config, changes, self._server))[1]

    def probabilities(self, agent: AgentLike, *, player: int = 0) -> NDArray[np.float32]:
        """Returns how much `agent` would have preferred each of the 36 actions, at each step."""
        reply = self._ask("probabilities", player, agent=as_agent(agent)).probabilities
        return np.frombuffer(reply.values, "<f4").reshape(len(self), -1).copy()

    def last_chance(self, *, player: int = 0) -> int | None:
        """Returns the last step from which `planner` still saves the car.

        The car must then be safe until five seconds after the recorded splash. It is None if the
        player does not crash, or if no step of the 30 seconds before that will do.
        """
        reply = self._ask("last_chance", player).last_chance
        return reply.step if reply.HasField("step") else None

    def take_over(self, agent: AgentLike, step: int, *, player: int = 0) -> "Replay":
        """Returns a replay of this one's first `step` steps, after which `agent` drives on."""
        step = check_int32(step, "step")
        reply = self._ask("take_over", player, agent=as_agent(agent), step=step).taken_over
        made = object.__new__(Replay)
        made._open(
            reply.file, self.path.with_name(f"{self.path.stem}-from-{step}.xwr"), self._server
        )
        return made

    def save(self, path: PathLike) -> None:
        """Writes its file, whole or not at all. It replaces any that is there."""
        files.write_atomically(path, self._file)
        self.path = Path(path)

    def frames(
        self,
        start: int | None = None,
        stop: int | None = None,
        *,
        size: tuple[int, int] = (640, 360),
        view: str = "chase",
        player: int = 0,
    ) -> NDArray[np.uint8]:
        """Returns pictures for people, as [pictures, height, width, 3].

        There is one for each `state(step)`. `start` and `stop` choose among them as in a slice.
        """
        steps = range(len(self) + 1)[start:stop]

        def ask(part: slice, camera: dict[str, Any]) -> pb.Pictures:
            some = steps[part]
            return self._ask(
                "render_replay", player, start=some.start, stop=some.stop, **camera
            ).pictures

        return Painter(None, size, view, prefix="").fetch(len(steps), ask)
