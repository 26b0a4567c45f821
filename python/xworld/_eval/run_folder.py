"""A run's folder (docs/formats.md). The server makes its files, and this stores them."""

import contextlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from xworld import _messages as pb
from xworld._client import analysis, files
from xworld._client.endpoint import PathLike, ServerOptions
from xworld._errors import RequestError
from xworld._eval.playback import MAX_MEBIBYTES

PLAN = "plan.json"
_REPORT = "report.json"
_MAX_REPORT_MEBIBYTES = 2000


def check_unused(path: Path) -> None:
    files.sweep(path)
    if path.exists() and any(path.iterdir()):
        raise RequestError(
            f"{path} is not empty; choose another folder, or pass resume=True to go on with its run"
        )


def store_files(folder: Path, made: pb.Files) -> None:
    for file in made.files:
        files.write_atomically(folder / Path(file.name).name, file.data)


def find_runs(path: PathLike) -> list[Path]:
    """The run folders at or below `path`, in order."""
    runs = []
    for folder, below, names in os.walk(Path(path).expanduser()):
        if PLAN in names and "replays" in below:
            below.remove("replays")
            runs.append(Path(folder))
        elif _REPORT in names:  # Other tools write files of these names too.
            with contextlib.suppress(RequestError):
                read_report(folder)
                runs.append(Path(folder))
    return sorted(runs)


def read_report(folder: PathLike) -> pb.Report:
    path = Path(folder).expanduser() / _REPORT
    if not path.exists() and path.with_name(PLAN).exists():
        raise RequestError(f"the run in {folder} is not finished; resume it first")
    data = files.read(path, _MAX_REPORT_MEBIBYTES)
    try:
        report = json_format.ParseDict(json.loads(data), pb.Report(), ignore_unknown_fields=True)
    except (ValueError, TypeError, RecursionError, json_format.ParseError) as error:
        raise RequestError(f"{path}: it is damaged: {error}") from None
    if report.config.players > 1:
        raise RequestError(f"{folder} holds a tournament, not an evaluation")
    if report.format_version > 0:
        raise RequestError(f"{path}: its format is newer than this release's; upgrade XWorld")
    if not report.agents:
        raise RequestError(f"{path}: it is not a run's report")
    return report


class RunFolder:
    """The folder of a plan with one agent, or of a tournament.

    As a context, it keeps other runs out, and frees a new folder again if the play fails before any
    episode has ended.
    """

    def __init__(
        self,
        path: Path,
        part: pb.Evaluation.Part,
        seeds: Sequence[int],
        resume: bool,
        server: ServerOptions,
    ) -> None:
        self._path = path
        self._server = server
        self._seeds = seeds
        self._replays = path / part.plan.agents[0].replay_folder
        self._part = part
        self._resume = resume
        self._existed = path.exists()
        self._context = contextlib.ExitStack()

    def __enter__(self) -> None:
        path = self._path
        path.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(files.lock(path))
                if self._resume and (path / PLAN).exists():
                    self._check_same_plan()
                else:
                    check_unused(path)
                    files.write_atomically(path / PLAN, self._part.json, replace=False)
                    stack.push(self._free_if_failed)
            except (BlockingIOError, FileExistsError):
                raise RequestError(f"{path} is not empty: another run is writing to it") from None
            self._replays.mkdir(parents=True, exist_ok=True)
            files.sweep(self._replays)
            self._context = stack.pop_all()

    def __exit__(self, *failure: Any) -> None:
        self._context.__exit__(*failure)

    def _check_same_plan(self) -> None:
        stored = files.read(self._path / PLAN, 1)
        check = pb.CheckResumeRequest(plan=self._part.plan, stored_json=stored)
        try:
            analysis.call(self._server, pb.Request(check_resume=check))
        except RequestError as error:
            raise RequestError(f"{self._path}: {error}") from None

    def _free_if_failed(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            return
        with contextlib.suppress(OSError):
            self._replays.rmdir()  # Fails if there is a replay.
            self._replays.parent.rmdir()
            (self._path / PLAN).unlink()
            if not self._existed:
                self._path.rmdir()

    def finished(self) -> bool:
        return (self._path / _REPORT).exists()

    def stored(self, episode: int) -> pb.EpisodeRecord | None:
        """How an episode went, if its replay is here and whole."""
        payload = files.unwrap("replay", 0, self._read(episode))
        outcome = pb.Replay.FromString(payload or b"").outcome
        endings = [outcome.ending, *(player.ending for player in outcome.players)]
        whole = outcome.episode_seed == self._seeds[episode] and pb.RUNNING not in endings
        return outcome if whole else None

    def store(self, episode: int, replay: bytes) -> None:
        # One that a power cut damages fails its checksum, and is played again.
        files.write_atomically(self._replay_path(episode), replay, sync=False)

    def finish(self, report: pb.Report) -> None:
        agent = report.agents[0]
        shown = [
            pb.BuildReportRequest.Replay(episode=episode, file=self._read(episode))
            for episode in {*agent.typical_episodes, *agent.worst_episodes}
        ]
        request = pb.Request(build_report=pb.BuildReportRequest(report=report, replays=shown))
        store_files(self._path, analysis.call_after_play(self._server, request).files)

    def _replay_path(self, episode: int) -> Path:
        return self._replays / f"{episode:06}.xwr"

    def _read(self, episode: int) -> bytes:
        with contextlib.suppress(FileNotFoundError):
            return files.read(self._replay_path(episode), MAX_MEBIBYTES)
        return b""
