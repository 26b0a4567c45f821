"""Work that nobody waits for stops, on a real server. service_test.cc has the finer cases."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
from unittest.mock import Mock

import pytest
from helpers import (
    XWORLD,
    is_idle,
    private_server,
    processor_seconds,
    running_server,
    status_of,
    wait_until,
)

import xworld

# Either call takes ten seconds of the processor or more, and the tests wait for a fraction of one.
LONG = ["storm", {"frame_skip": 1000}]
CALLS = {
    "advise": "envs.advise('planner')",
    "step": "envs.step([4] * 200_000)",
}


@contextlib.contextmanager
def busy_client(call, server=None):
    """Gives the client and its server's process id, once that is at work on the call."""
    code = f"""
        import signal, xworld
        signal.signal(signal.SIGINT, signal.default_int_handler)
        envs = xworld.VectorEnv(200_000, {LONG}, address={server and server.address!r})
        envs.reset()
        private = envs._batch.session.connection.server
        print(private.process.pid if private else {server and server.pid}, flush=True)
        try:
            {call}
        except KeyboardInterrupt:
            print(envs.get_state([0])[0].frame, flush=True)
            signal.pause()
    """
    command = [sys.executable, "-c", textwrap.dedent(code)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        try:
            pid = int(client.stdout.readline())
            before = processor_seconds(pid)
            wait_until(lambda: processor_seconds(pid) > before + 0.5)
            yield client, pid
        finally:
            client.kill()


def wait_until_idle(pid):
    """Counts the processor's time, which a busy machine does not stretch."""
    start = processor_seconds(pid)
    wait_until(lambda: is_idle(pid) or processor_seconds(pid) - start >= 2)
    assert processor_seconds(pid) - start < 2


@pytest.mark.parametrize("call", CALLS)
def test_a_killed_clients_call_stops_and_its_batch_expires(call):
    with running_server("--lease=1", "--threads=2") as server:
        with busy_client(CALLS[call], server) as (client, pid):
            client.kill()
            wait_until_idle(pid)
        wait_until(lambda: status_of(server)["reserved_bytes"] == 0)
        assert status_of(server)["steps"] == 0


@pytest.mark.parametrize("call", CALLS)
def test_sigint_does_not_wait_for_a_call(call):
    with running_server("--threads=1") as server, busy_client(CALLS[call], server):
        before = processor_seconds(server.pid)
        server.send_signal(signal.SIGINT)
        os.waitid(os.P_PID, server.pid, os.WEXITED | os.WNOWAIT)
        assert processor_seconds(server.pid) - before < 2
        assert server.wait() == 0


@pytest.mark.parametrize("remote", [False, True])
def test_an_interrupted_look_is_given_up_and_the_env_goes_on(remote):
    with (
        running_server() as server,
        busy_client(CALLS["advise"], server if remote else None) as (client, pid),
    ):
        client.send_signal(signal.SIGINT)
        wait_until_idle(pid)
        assert client.stdout.readline() == "0\n"


@pytest.mark.parametrize(
    "words",
    [
        ["eval", "--agent=planner", "--episodes=100000"],
        ["train", "--steps=9e9"],
        ["train", "--steps=9e9", "--seeds=3"],
    ],
)
def test_a_killed_clients_job_stops_and_expires(words, tmp_path):
    with running_server("--lease=1", "--threads=2") as server:
        command = [XWORLD, *words, "--address", server.address]
        with subprocess.Popen(command, cwd=tmp_path) as client:
            wait_until(lambda: status_of(server)["steps"] > 0)
            client.kill()
        wait_until_idle(server.pid)
        wait_until(lambda: status_of(server)["reserved_bytes"] == 0)


def test_an_interrupted_step_is_finished_on_a_server_with_one_stream():
    config = {"frame_skip": 1000, "meteor_interval": 0, "rivals": 0}  # So that every game lasts.
    with running_server("--max-streams=1", "--threads=1") as server:
        envs = xworld.VectorEnv(200_000, config, address=server.address)
        envs.reset()
        interrupt = Mock(side_effect=KeyboardInterrupt)
        with pytest.raises(KeyboardInterrupt), once_at_work(server.pid, interrupt):
            envs.step([4] * 200_000)
        assert envs.get_state([199_999])[0].frame == 1000
        envs.close()


def test_closing_an_env_ends_its_call():
    envs = xworld.VectorEnv(20_000, LONG)
    envs.reset()
    server, _ = private_server(envs)
    with pytest.raises(xworld.ServerError, match="closed"), once_at_work(server.pid, envs.close):
        envs.advise("planner")


@contextlib.contextmanager
def once_at_work(pid, interrupt):
    """Calls `interrupt` from a signal handler, as soon as that server has begun a call."""
    idle = processor_seconds(pid)

    def look(*_):
        if processor_seconds(pid) > idle + 0.05:
            interrupt()
        else:
            signal.setitimer(signal.ITIMER_REAL, 0.01)

    before = signal.signal(signal.SIGALRM, look)
    look()
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
