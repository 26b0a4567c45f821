"""No step is lost or repeated: not by a bad network, a killed server or an interrupted client."""

import hashlib
import math
import queue
import signal
import socket
import time
from unittest.mock import Mock

import grpc
import numpy as np
import pytest
from helpers import (
    THROTTLE,
    XWORLD,
    assert_same,
    evaluate,
    run,
    run_python,
    running_server,
    status_of,
    wait_until,
)
from relay import FAULTS, Relay

import xworld
from xworld import _messages as pb
from xworld._client import streams

GAMES = 16


def trajectory(envs, go_on):
    """Plays with two steps in flight while go_on(step), and returns the count and a hash."""
    dice = np.random.default_rng(0)
    digest = hashlib.sha256()
    envs.reset(seed=0)
    envs.send(dice.integers(36, size=GAMES))
    steps = 0
    while go_on(steps):
        envs.send(dice.integers(36, size=GAMES))
        *arrays, info = envs.recv()
        for array in (*arrays, *info.values()):
            digest.update(array.tobytes())
        steps += 1
        if steps % 50 == 0:  # Calls of other kinds must happen once too.
            envs.recv()
            envs.fork(0, [1], redraw=True)
            envs.reset(options={"reset_mask": np.arange(GAMES) == 2})
            envs.send(dice.integers(36, size=GAMES))
    envs.close()
    return steps, digest.hexdigest()


def replays_in(folder):
    return sorted(file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize("faults", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_bad_network_changes_neither_the_trajectory_nor_the_replays(address, tmp_path, faults):
    with Relay(address, faults) as relay:
        envs = xworld.VectorEnv(GAMES, address=relay.address)
        envs.record(tmp_path / "disturbed")
        steps, disturbed = trajectory(envs, lambda _: relay.done.total() < faults)
    assert set(relay.done) == set(FAULTS)
    assert relay.connections > faults / 2
    envs = xworld.VectorEnv(GAMES)
    envs.record(tmp_path / "calm")
    assert trajectory(envs, lambda step: step < steps) == (steps, disturbed)
    assert replays_in(tmp_path / "disturbed") == replays_in(tmp_path / "calm") != []


@pytest.mark.parametrize("faults", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_bad_network_does_not_change_the_commands_report(address, tmp_path, faults, monkeypatch):
    monkeypatch.setenv("XWORLD_EGL", "/absent")  # The report's plain pictures take far less time.
    # Each agent takes a few calls of a few kilobytes.
    flags = ["--agent", ",".join(["random"] * 40), "--episodes=10", "--num-envs=4"]
    expected = [agent["score"] for agent in evaluate(*flags)["agents"]]
    with Relay(address, faults, mean_gap=10_000) as relay:
        while relay.done.total() < faults:
            out = tmp_path / str(relay.done.total())
            disturbed = evaluate(*flags, "--address", relay.address, "--out", out)
            assert [agent["score"] for agent in disturbed["agents"]] == expected
            assert "400 of 400 replays verified" in run(XWORLD, "replay", out).stdout
    assert set(relay.done) == set(FAULTS)


def test_a_job_ends_on_a_line_that_never_lasts_for_a_whole_update(tmp_path, monkeypatch):
    monkeypatch.setenv("XWORLD_EGL", "/absent")
    flags = [XWORLD, "eval", "--agent", ",".join(["random"] * 16), "--episodes=10", "--out"]
    with running_server() as server, Relay(server.address, math.inf, mean_gap=10_000) as relay:
        run(*flags, tmp_path / "calm", "--address", server.address)
        run(*flags, tmp_path / "disturbed", "--address", relay.address, timeout=120)
    calm, disturbed = (
        {file.relative_to(out): file.read_bytes() for file in out.rglob("*.*")}
        for out in (tmp_path / "calm", tmp_path / "disturbed")
    )
    assert disturbed == calm
    assert max(map(len, calm.values())) > 700_000  # So large a file would never pass whole.


@pytest.mark.slow
def test_a_line_that_goes_silent_is_replaced(address):
    with Relay(address) as relay:
        envs = xworld.VectorEnv(1, address=relay.address)
        envs.reset()
        relay.silence()
        assert envs.step([THROTTLE])[4]["frame"] == 4
        assert relay.connections == 2
        envs.close()


@pytest.mark.slow
def test_a_large_reply_gets_through_a_slow_line(address):
    with Relay(address) as relay:
        envs = xworld.VectorEnv(8000, address=relay.address)
        envs.reset()
        relay.rate = 80_000  # The reply takes 46 seconds.
        assert envs.step([THROTTLE] * 8000)[4]["frame"].tolist() == [4] * 8000
        envs.close()


@pytest.mark.slow
def test_a_vanished_clients_batch_is_freed():
    with (
        running_server("--lease=1") as server,
        Relay(server.address) as relay,
        grpc.insecure_channel(relay.address) as channel,
    ):
        outbox = queue.SimpleQueue()
        outbox.put(pb.Request(create={"num_envs": 1}).SerializeToString())
        replies = channel.stream_stream("/xworld.v1.Environment/Stream")(iter(outbox.get, None))
        next(replies)
        relay.silence()
        assert status_of(server)["batches"] == 1
        wait_until(lambda: time.sleep(1) or status_of(server)["batches"] == 0, 90)
        outbox.put(None)


def test_a_dead_server_with_two_addresses_is_reported_at_once(monkeypatch):
    with running_server() as server:
        envs = xworld.VectorEnv(1, address=server.address)
    (place,) = socket.getaddrinfo(*server.address.split(":"), type=socket.SOCK_STREAM)
    # The kernel has no way to a multicast address, as it may have none to IPv6's.
    both = [place, (*place[:4], ("224.0.0.1", place[4][1]))]
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: both)
    failure = streams.LineError("Network is unreachable")
    monkeypatch.setattr(streams.GrpcStream, "receive", Mock(side_effect=failure))
    monkeypatch.setattr("xworld._client.connection._PATIENCE", 20)
    begin = time.monotonic()
    with pytest.raises(xworld.ServerError, match="no answer"):
        envs.reset()
    assert time.monotonic() - begin < 20
    envs.close()


def test_a_batch_outlives_a_cut_during_a_pause_of_several_leases():
    with running_server("--lease=1") as server, Relay(server.address) as relay:
        envs = xworld.VectorEnv(1, address=relay.address)
        envs.reset()
        relay.cut()
        time.sleep(3)
        assert envs.step([THROTTLE])[4]["frame"] == 4
        envs.close()


def test_a_step_that_lost_the_server_can_be_repeated_and_happens_once(address):
    with Relay(address) as relay:
        envs = xworld.VectorEnv(1, address=relay.address, reconnect_seconds=0)
        envs.reset()
        relay.cut()
        with pytest.raises(xworld.ServerError, match="no answer"):
            envs.step([THROTTLE])
        assert [envs.step([THROTTLE])[4]["frame"][0] for _ in range(2)] == [4, 8]
        envs.close()


def test_a_call_from_a_signal_handler_is_refused_and_the_step_goes_on():
    printed = run_python(
        """
        import os, signal, xworld
        envs = xworld.VectorEnv(1)
        envs.reset()
        server = envs._batch.session.connection.server.process

        def handler(*_):
            server.send_signal(signal.SIGCONT)
            try:
                envs.get_state()
            except xworld.RequestError as error:
                print(error)

        signal.signal(signal.SIGALRM, handler)
        server.send_signal(signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
        signal.alarm(1)
        print(envs.step([7])[4]["frame"])
        """
    )
    assert "middle of another call" in printed
    assert printed.endswith("[4]\n")


def play(envs, steps, seed):
    dice = np.random.default_rng(seed)
    return [envs.step(dice.integers(36, size=envs.num_envs)) for _ in range(steps)]


def test_a_checkpoint_goes_on_with_the_same_bytes_after_the_server_is_killed(tmp_path):
    def future(envs):
        return play(envs, 150, 1), envs.fork(0, [1, 2], redraw=True), play(envs, 20, 2)

    file = tmp_path / "batch.xwb"
    with running_server("--threads=1") as server:
        envs = xworld.VectorEnv(300, address=server.address, reconnect_seconds=30)
        envs.reset()
        envs.configure("storm", range(100), tag=5)
        envs.fork(3, [1], redraw=True)
        last = play(envs, 70, 0)[-1]
        envs.save_checkpoint(file)
        expected = future(envs)
    assert server.returncode == -signal.SIGKILL

    with running_server("--threads=3", listen=server.address):
        with pytest.raises(xworld.ServerError, match="the server has restarted"):
            envs.step([THROTTLE] * 300)
        envs.close()
        envs = xworld.VectorEnv(300, address=server.address)
        assert_same(envs.load_checkpoint(file), (last[0], last[4]))
        assert_same(future(envs), expected)
        envs.close()


def test_a_checkpoint_that_is_damaged_or_does_not_fit_changes_nothing(make, tmp_path):
    file = tmp_path / "batch.xwb"
    envs = make(4)
    envs.save_checkpoint(file)
    for other, cause in [
        (make(5), "it has 4 games"),
        (make(4, {"frame_skip": 1}), "frame_skip"),
        (make(4, autoreset_mode="SameStep"), "autoreset mode"),
    ]:
        untouched = other.get_state()
        with pytest.raises(xworld.RequestError, match=f"batch.xwb: .*{cause}"):
            other.load_checkpoint(file)
        assert other.get_state() == untouched
    envs.reset()
    before = envs.get_state()
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(xworld.RequestError, match="truncated"):
        envs.load_checkpoint(file)
    assert envs.get_state() == before


@pytest.mark.parametrize("disposition", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_an_interrupted_checkpoint_leaves_the_previous_one_whole(address, tmp_path, disposition):
    # The limit on a file's size stops the second save halfway.
    run_python(
        """
        import os, resource, signal, sys, xworld
        envs = xworld.VectorEnv(64, address=sys.argv[1])
        envs.reset(seed=0)
        envs.save_checkpoint("batch.xwb")
        envs.step([7] * 64)
        signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("batch.xwb") // 2,) * 2)
        envs.save_checkpoint("batch.xwb")
        """,
        address,
        disposition,
        cwd=tmp_path,
        ok=False,
    )
    envs = xworld.VectorEnv(64)
    assert envs.load_checkpoint(tmp_path / "batch.xwb")[1]["frame"].tolist() == [0] * 64
    assert len(list(tmp_path.glob(".*.partial"))) == (disposition == "SIG_DFL")
    envs.save_checkpoint(tmp_path / "another.xwb")
    assert list(tmp_path.glob(".*")) == []
    envs.close()


def test_a_state_that_play_led_past_the_limits_loads_everywhere(make, tmp_path):
    envs = make(1)
    meteor = xworld.Meteor(position={"y": 1000}, velocity={"y": -100})
    envs.set_state([xworld.GameState(cars=[{}], meteors=[meteor])])
    envs.step([THROTTLE])
    (state,) = envs.get_state()
    assert state.meteors[0].velocity.y < -100
    envs.save_checkpoint(tmp_path / "batch.xwb")
    envs.load_checkpoint(tmp_path / "batch.xwb")
    envs.set_state([state])
    envs.record(tmp_path / "replays")
    envs.step(envs.advise("planner"))
    envs.stop_recording()
    assert xworld.Replay(*(tmp_path / "replays").iterdir()).state(0) == state


@pytest.mark.parametrize(
    ("games", "flags"),
    [(2**17, ["--max-request=48"]), pytest.param(2**20, [], marks=pytest.mark.slow)],
)
def test_a_checkpoint_may_be_larger_than_a_request(tmp_path, games, flags):
    file = tmp_path / "batch.xwb"
    with running_server(*flags) as server:
        envs = xworld.VectorEnv(games, address=server.address, info_keys=["episode_seed"])
        envs.reset()
        if not flags:
            for _ in range(40):
                envs.step(np.full(games, THROTTLE))
        envs.save_checkpoint(file)
        expected = envs.step(np.full(games, THROTTLE))
        envs.load_checkpoint(file)
        assert_same(envs.step(np.full(games, THROTTLE)), expected)
        assert file.stat().st_size > (48 if flags else 256) << 20
        envs.close()


def test_sigterm_drains_until_the_last_batch_is_closed(tmp_path):
    with running_server("--drain=600") as server:
        envs = xworld.VectorEnv(1, address=server.address)
        envs.reset()
        server.terminate()
        with pytest.warns(UserWarning, match="save a checkpoint"):
            wait_until(lambda: envs.step([THROTTLE]) and envs.draining)
        with pytest.raises(xworld.ServerError, match="shutting down"):
            xworld.VectorEnv(1, address=server.address)
        assert "draining" in run(XWORLD, "status", "--address", server.address).stdout
        envs.save_checkpoint(tmp_path / "batch.xwb")
        envs.close()
        assert server.wait(30) == 0
