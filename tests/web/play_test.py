"""The servers of `xworld play` and `xworld replay --window`, asked the way their page asks."""

import ctypes
import json
import os
import re
import signal
import socket
import sys
import urllib.parse

import numpy as np
import onnx.parser
import pytest
from helpers import ROOT, THROTTLE, XWORLD, fetch, run, served_page, wait_until

import xworld

SAMPLE = ROOT / "tests/fixtures/scripted.xwr"
MODEL = ROOT / "tests/fixtures/0.2/driver.onnx"
THROTTLE_AND_RIGHT = 8


def post(command, path, **query):
    status, answer = fetch(command, path, b"", **query)
    assert status == 200, answer
    return answer


def drive(command, action, frames):
    return post(command, "/api/drive", action=action, frames=frames)


def showing(command):
    status, page = fetch(command, "/")
    assert status == 200
    return json.loads(re.search(rb'(?s)type="application/json">(.*?)</script>', page)[1])


def open_and_close_page(command):
    address = urllib.parse.urlsplit(command.address)
    with socket.create_connection((address.hostname, address.port)) as page:
        request = f"POST /api/wait?secret={command.secret} HTTP/1.1\r\nHost: localhost\r\n"
        page.sendall(f"{request}Content-Length: 0\r\n\r\n".encode())
        # The server takes the request whole before it sees the end of the connection.
        page.shutdown(socket.SHUT_WR)
        page.recv(1)


def test_an_episode_is_saved_when_it_ends_and_the_command_ends_too(tmp_path):
    with served_page("play", "--config=storm", "--episode-seed=7", cwd=tmp_path) as command:
        assert not drive(command, THROTTLE, 30)["finished"]
        wait_until(lambda: drive(command, THROTTLE_AND_RIGHT, 60)["finished"])
        assert command.wait(30) == 0
        (file,) = tmp_path.glob("drive-*.xwr")
        assert command.stdout.read().endswith(f"\nsaved {file.name}\n")
    replay = xworld.Replay(file)
    assert (replay.episode_seed, replay.staged, replay.config.frame_skip) == (7, False, 1)
    assert replay.actions.tolist() == [THROTTLE] * 30 + [THROTTLE_AND_RIGHT] * (len(replay) - 30)
    with xworld.Env("storm") as env:
        env.reset(seed=7)
        assert replay.config.meteor_interval == env.get_state().config.meteor_interval
    assert replay.ending != xworld.Ending.RUNNING


@pytest.mark.parametrize(
    "leave",
    [
        pytest.param(lambda command: post(command, "/api/finish"), id="escape"),
        pytest.param(open_and_close_page, id="closed tab"),
        pytest.param(lambda command: command.send_signal(signal.SIGINT), id="ctrl-c"),
        pytest.param(lambda command: command.send_signal(signal.SIGTERM), id="kill"),
        pytest.param(lambda command: command.send_signal(signal.SIGHUP), id="closed terminal"),
    ],
)
def test_each_way_to_quit_saves_every_frame(tmp_path, leave):
    with served_page("play", "--opponents=racer", "--out", tmp_path / "a.xwr") as command:
        drive(command, THROTTLE, 13)
        leave(command)
        assert command.wait(30) == 0
    assert xworld.Replay(tmp_path / "a.xwr").actions[:, 0].tolist() == [THROTTLE] * 13


def test_no_file_is_left_if_nothing_was_driven(tmp_path):
    with served_page("play", cwd=tmp_path) as command:
        assert post(command, "/api/finish")["replay"]["packed"] == ""
        assert (command.wait(30), command.stdout.read()) == (0, "nothing was driven\n")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "opponents",
    [
        ["random", "throttle", "scripted", "trained", "racer", "planner"],
        [ROOT / "agents/racer.xww", MODEL],
    ],
    ids=["built-ins", "files"],
)
def test_opponents_act_as_they_do_in_the_engine(tmp_path, opponents):
    names = list(map(str, opponents))
    flags = ["--opponents", ",".join(names), "--episode-seed=7", "--out", tmp_path / "a.xwr"]
    with served_page("play", *flags) as command:
        for frames in [1, 2, 57, 60, 60, 60]:
            drive(command, THROTTLE, frames)
        assert post(command, "/api/finish")["replay"]["drivers"] == ["You", *names]
        assert command.wait(30) == 0
    with xworld.Env(opponents=opponents) as env:
        env.reset(seed=7)
        env.record(tmp_path / "engine")
        for _ in range(60):
            env.step(THROTTLE)
    (expected,) = map(xworld.Replay, (tmp_path / "engine").rglob("*.xwr"))
    actions = xworld.Replay(tmp_path / "a.xwr").actions
    np.testing.assert_array_equal(actions, expected.actions.repeat(4, axis=0))
    assert len(np.unique(actions[:, 1])) > 1


def test_a_drive_is_saved_when_an_opponent_fails(tmp_path):
    fails_on_its_fourth_step = """<ir_version: 9, opset_import: ["" : 18]>
        g (float[N, 104] x, float[N, 1] memory) => (float[N, 36] y, float[N, 1] next_memory) {
        first = Constant<value_ints=[0]>() last = Constant<value_ints=[36]>()
        axis = Constant<value_ints=[1]>() scores = Slice(x, first, last, axis)
        one = Constant<value_float=1.0>() two = Add(one, one) next_memory = Add(memory, one)
        left = Sub(two, memory) root = Sqrt(left) y = Add(scores, root) }"""
    onnx.save(onnx.parser.parse_model(fails_on_its_fourth_step), tmp_path / "a.onnx")
    with served_page("play", "--opponents=a.onnx", "--out=a.xwr", cwd=tmp_path) as command:
        assert re.search("saved as a.xwr: .*NaN", drive(command, THROTTLE, 60)["problem"])
        assert command.wait(30) == 1
    assert len(xworld.Replay(tmp_path / "a.xwr")) == 12


def test_a_drive_is_kept_elsewhere_if_its_file_is_taken_meanwhile(tmp_path):
    with served_page("play", "--out", tmp_path / "a.xwr", TMPDIR=str(tmp_path)) as command:
        drive(command, THROTTLE, 5)
        (tmp_path / "a.xwr").write_text("another file")
        command.send_signal(signal.SIGINT)
        assert command.wait(30) == 1
        spare = re.search("the drive is saved as (.*)", command.stderr.read())[1]
    assert (tmp_path / "a.xwr").read_text() == "another file"
    assert len(xworld.Replay(spare)) == 5


def test_a_person_takes_over_in_a_replay(tmp_path):
    flags = ["--replay", SAMPLE, "--frame=4000", "--out", tmp_path / "a.xwr"]
    with served_page("play", *flags) as command:
        drive(command, THROTTLE, 5)
        post(command, "/api/finish")
    start, expected = xworld.Replay(tmp_path / "a.xwr").state(0), xworld.Replay(SAMPLE).state(1000)
    expected.config.frame_skip = 1
    assert start == expected


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", SAMPLE], "exists"),
        (["--out=absent/a.xwr"], "cannot write absent/a.xwr"),
        (["--opponents=nobody"], "nobody"),
        (["--opponents", ",".join(["racer"] * 8)], "--opponents must be between 0 and 7"),
        (["--replay", ROOT / "tests/fixtures/0.2/race.xwr"], "--opponents must name as many"),
        (["--replay", SAMPLE, "--frame=18000"], "--frame must be between 0 and 17999"),
        (["--size=1x1"], "--size"),
    ],
)
def test_mistakes_are_refused_before_the_page_opens(tmp_path, flags, cause):
    said = run(XWORLD, "play", *flags, cwd=tmp_path, ok=False, timeout=60).stderr
    assert cause in said
    assert "http" not in said
    assert list(tmp_path.iterdir()) == []


def test_a_request_without_the_secret_or_with_a_bad_number_changes_nothing(tmp_path):
    with served_page("play", "--out", tmp_path / "a.xwr") as command:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+", command.address)
        for secret in ("", command.secret[:-1], "0" * len(command.secret)):
            assert fetch(command, "/", secret=secret)[0] == 403
            for path in ("/api/drive", "/api/finish", "/api/wait"):
                assert fetch(command, path, b"", secret=secret)[0] == 403
        other_site = {"Origin": "http://example.com"}
        assert fetch(command, "/api/drive", b"", other_site)[0] == 403
        for query in ({"action": 36}, {"action": "x"}, {"frames": 0}, {"frames": 2**32 + 1}):
            assert fetch(command, "/api/drive", b"", **query)[0] == 400
        drive(command, THROTTLE, 1)
        post(command, "/api/finish")
    assert len(xworld.Replay(tmp_path / "a.xwr")) == 1


def test_the_window_has_the_flags_and_lasts_until_its_page_closes(tmp_path):
    race = ROOT / "tests/fixtures/0.2/race.xwr"
    frame = xworld.Replay(race).state(1).frame
    flags = [f"--frame={frame}", "--player=1", "--view=top", "--size=320x200", "--png=a.png"]
    with served_page("replay", race, "--window", *flags, cwd=tmp_path) as command:
        shown = showing(command)
        assert [shown[key] for key in ("frame", "view", "width", "height")] == [frame, 2, 320, 200]
        assert shown["replays"][0]["player"] == 1
        assert fetch(command, "/", secret="")[0] == 403
        open_and_close_page(command)
        assert command.wait(30) == 0
    assert [file.name for file in tmp_path.iterdir()] == ["a.png"]


@pytest.mark.parametrize("name", ["xdg-open", "a browser; $of mine"])
def test_the_browser_gets_a_private_file_and_is_independent_of_the_terminal(tmp_path, name):
    browser, seen = tmp_path / name, tmp_path / "seen"
    browser.write_text(
        f"#!{sys.executable}\nimport json, os, signal, sys\n"
        "blocked = list(signal.pthread_sigmask(signal.SIG_BLOCK, []))\n"
        f"with open('{seen}.new', 'w') as file:\n"
        "    json.dump([sys.argv[1:], blocked, os.getsid(0) == os.getpid()], file)\n"
        f"os.rename('{seen}.new', '{seen}')\n"
    )
    browser.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path / "a #b")}
    (tmp_path / "a #b").mkdir()
    env |= {"DISPLAY": ":9"} if name == "xdg-open" else {"BROWSER": name}
    with served_page("replay", SAMPLE, "--window", **env) as command:
        wait_until(seen.exists)
        (file,) = (tmp_path / "a #b").iterdir()
        assert json.loads(seen.read_text()) == [[file.as_uri()], [], True]
        assert (command.url in file.read_text(), file.stat().st_mode & 0o777) == (True, 0o600)
        command.terminate()
        assert (command.wait(30), file.exists()) == (0, False)


def test_ctrl_c_stops_the_page_cleanly_whichever_thread_gets_it():
    with served_page("replay", SAMPLE, "--window", "--threads=2") as command:
        showing(command)
        for thread in os.listdir(f"/proc/{command.pid}/task"):
            if int(thread) != command.pid:
                ctypes.CDLL(None).tgkill(command.pid, int(thread), signal.SIGINT)
        assert command.wait(30) == 0


@pytest.mark.parametrize(
    ("env", "cause"), [({}, "there is no display"), ({"BROWSER": "/absent"}, "cannot run /absent")]
)
def test_without_a_browser_the_page_is_still_served(env, cause):
    with served_page("replay", SAMPLE, "--window", **env) as command:
        assert cause in command.stderr.readline()
        assert showing(command)["width"] == 0
        command.send_signal(signal.SIGINT)
        assert command.wait(30) == 0
