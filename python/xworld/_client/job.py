"""Has a server do a job: writes the files that come, answers its questions, and shows progress."""

import contextlib
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client import job_folders
from xworld._client.connection import Connection
from xworld._client.lease import keep_renewing
from xworld._client.progress import ProgressBar
from xworld._endpoint import PathLike, ServerOptions
from xworld._errors import RequestError, XWorldError

PlayEpisodes: TypeAlias = Callable[[pb.EpisodeList], Generator[pb.Episode, None, None]]
"""It plays a list for the job, and yields the episodes as they end."""

_ANSWER_PERIOD = 1  # Episodes that have ended wait about this many seconds to be sent.


def job_path(path: PathLike | None) -> bytes:
    """Spells a path for a job's request. None becomes empty."""
    if path == "":
        raise RequestError("a folder's path is empty")
    return b"" if path is None else os.fsencode(Path(path).expanduser())


def run_job(
    options: ServerOptions,
    request: pb.StartJobRequest,
    *,
    sources: Sequence[bytes] = (),
    play: PlayEpisodes | None = None,
) -> pb.JobUpdate:
    """Returns the result, with all the summaries, episodes and runs. The job may read `sources`."""
    plays_games = request.WhichOneof("job") in {"evaluation", "play", "training"}
    out = request.evaluation.out or request.aggregate.out or request.training.out
    resume = request.evaluation.resume or request.training.resume
    roots = job_folders.find_roots(out, *sources)
    with contextlib.ExitStack() as stack:
        connection = Connection(options, kept_server=not plays_games)
        stack.callback(connection.close)
        started = stack.enter_context(_started(connection, request))
        folder = job_folders.OutFolder(out) if out else None
        if folder:
            stack.enter_context(folder.held(must_be_empty=plays_games and not resume))
        bar = stack.enter_context(contextlib.closing(ProgressBar()))

        whole = pb.JobUpdate()
        call = pb.ContinueJobRequest(job=started.job, sequence=1)
        failure: BaseException | None = None
        while True:
            connection.send(pb.Request(continue_job=call), call.sequence)
            update = connection.receive().response.job_update
            if folder:
                for change in update.files:
                    folder.apply(change)
            bar.show(update.progress)
            whole.summaries.extend(update.summaries)
            whole.episodes.extend(update.episodes)
            whole.trained.extend(update.trained)
            whole.trained_html.extend(update.trained_html)
            if failure is not None and update.WhichOneof("next"):
                raise failure
            if update.HasField("result"):
                whole.result.CopyFrom(update.result)
                return whole

            call = pb.ContinueJobRequest(job=started.job, sequence=call.sequence + 1)
            if update.HasField("list"):
                call.found.extend(job_folders.list_folder(update.list, roots))
            call.found.extend(job_folders.read_files(update.read, roots, started.answer_bytes))
            if play and update.HasField("play"):
                playing = stack.enter_context(contextlib.closing(play(update.play)))
            if play and (update.HasField("play") or update.more_episodes):
                failure = _add_episodes(playing, call, started.answer_bytes, update)


@contextlib.contextmanager
def _started(connection: Connection, request: pb.StartJobRequest) -> Iterator[pb.StartJobResponse]:
    try:
        started = connection.call(pb.Request(start_job=request)).job_started
    except RequestError:
        connection.check_not_older()
        raise
    with contextlib.ExitStack() as stack:
        if connection.server is None:
            stack.callback(
                keep_renewing(connection.endpoint, started.job, started.lease_seconds).set
            )
        if not connection.owns_server:
            stack.callback(_close, connection, started.job)
        yield started


def _close(connection: Connection, job: str) -> None:
    connection.closing = True
    with contextlib.suppress(XWorldError):  # The lease frees what this cannot.
        connection.send(pb.Request(close={"batch": job}))
        while connection.pending:
            connection.receive()


def _add_episodes(
    playing: Iterator[pb.Episode], call: pb.ContinueJobRequest, room: int, question: pb.JobUpdate
) -> BaseException | None:
    """Returns what stopped the play, if that must wait until the episodes so far are stored."""
    owed = question.more_episodes or len(question.play.seeds)
    until = time.monotonic() + _ANSWER_PERIOD
    try:
        for episode in playing:
            call.episodes.append(episode)
            room -= episode.ByteSize()
            # After the last episode, the loop goes on so that the generator can finish.
            if len(call.episodes) < owed and (room <= 0 or time.monotonic() >= until):
                return None
        if len(call.episodes) < owed:
            raise RequestError("the play stopped before all its episodes had ended")
    except BaseException as failure:
        if not call.episodes:
            raise
        return failure
    return None
