"""The command line, as a user runs it."""

import base64
import json
import os
import signal
import struct
import subprocess

import pytest
from helpers import XWORLD, evaluate, run, running_server, tool

import xworld


def scores(report):
    return [(agent["name"], agent["score"], agent["endings"]) for agent in report["agents"]]


def test_eval_prints_a_row_for_each_driver():
    lines = run(XWORLD, "eval", "--episodes", 8).stdout.splitlines()
    assert lines[0] == "8 episodes each of normal, seed 0"
    assert [line.split()[0] for line in lines[2:6]] == ["score", "random", "throttle", "scripted"]


def test_eval_is_the_same_at_any_batch_size_on_any_server_and_target(address):
    flags = ["--episodes", 20, "--agent", "random,scripted,trained", "--config", "storm"]
    expected = evaluate(*flags)
    assert [sum(agent["endings"].values()) for agent in expected["agents"]] == [20] * 3
    assert scores(evaluate(*flags, "--num-envs", 7, "--address", address)) == scores(expected)
    portable = evaluate(*flags, env=os.environ | {"XWORLD_SIMD": "emu128"})
    assert portable["simd_target"] == "EMU128" != expected["simd_target"]
    assert scores(portable) == scores(expected)
    assert scores(evaluate(*flags, "--seed", 2**64 - 1)) != scores(expected)


def test_paths_are_relative_to_the_users_folder_also_through_a_link(tmp_path):
    (tmp_path / "my config.json").write_text('{"max_frames": 10}')
    (tmp_path / "link").symlink_to(XWORLD)
    report = evaluate("--config", "my config.json", "--episodes", 3, program="./link", cwd=tmp_path)
    assert report["agents"][0]["endings"]["time_limit"] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("eval --agent scripted,scriptd", "unknown agent 'scriptd'"),
        ("eval --agent absent.xww", "absent.xww: cannot read it: No such file"),
        ("eval --config strom", "unknown preset 'strom'"),
        ("eval --episodes 0", "--episodes must be a whole number from 1"),
        ("eval --seed -1", "--seed must be"),
        ("eval --num-envs 2000000", "--num-envs must be"),
        ("eval --speed 3", "--speed"),
        ("eval --resume", "needs the run's --out"),
        ("eval --address http://127.0.0.1:1", "tls://HOST:PORT"),
        ("replay", "name a replay file"),
        ("replay absent.xwr", "absent.xwr: cannot read it: No such file"),
        ("play --frame 5", "--frame needs --replay"),
        ("evil", "evil"),
        ("serve --listen 7424", "HOST:PORT"),
        ("serve --lease nan", "--lease must be"),
        ("bench --path fast", "unknown path 'fast'"),
    ],
)
def test_mistakes_go_to_stderr_with_their_cause(arguments, cause):
    result = run(XWORLD, *arguments.split(), ok=False)
    assert cause in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    "command", ["eval", "compare", "replay", "play", "serve", "status", "doctor", "bench"]
)
def test_every_subcommand_has_help(command):
    assert f"xworld {command} [OPTIONS]" in run(XWORLD, command, "--help").stdout


def test_bench_measures_each_path():
    report = json.loads(run(XWORLD, "bench", "--json", "--num-envs", 16, "--repeats", 1).stdout)
    assert [row["path"] for row in report["rows"]] == ["reference", "engine", "grpc"]
    for row in report["rows"]:
        assert 3.9 < row["frames_per_second"] / row["steps_per_second"] <= 4.0001


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_stops_cleanly_with_a_client_connected_and_never_logs_its_batch(stop):
    with running_server("--drain=0.3", stderr=subprocess.PIPE) as server:
        envs = xworld.VectorEnv(3, address=server.address)
        server.send_signal(stop)
        assert server.wait(timeout=30) == 0
        log = server.stderr.read()
    assert "a batch of 3 games" in log
    assert envs._batch.session._id not in log
    envs.close()
    assert server.address in run(XWORLD, "eval", "--address", server.address, ok=False).stderr


def test_a_second_server_on_a_taken_address_exits(address, tmp_path):
    for taken in (address, address.replace("127.0.0.1", "localhost")):
        assert (
            "already in use" in run(XWORLD, "serve", "--listen", taken, ok=False, timeout=30).stderr
        )
    socket = "--listen=unix:socket"
    with subprocess.Popen([XWORLD, "serve", socket], cwd=tmp_path, stdout=subprocess.PIPE) as first:
        try:
            assert first.stdout.readline() == b"listening on unix:socket\n"
            assert (
                "already in use"
                in run(XWORLD, "serve", socket, cwd=tmp_path, ok=False, timeout=30).stderr
            )
        finally:
            first.terminate()


def test_grpcurl_can_check_health_and_play_through_reflection(address):
    def call(method, **request):
        return json.loads(
            run(tool("grpcurl"), "-plaintext", "-d", json.dumps(request), address, method).stdout
        )

    for service in ("", "xworld.v1.Environment"):
        assert call("grpc.health.v1.Health/Check", service=service) == {"status": "SERVING"}
    batch = call("xworld.v1.Environment/Create", num_envs=1)["batch"]
    call(
        "xworld.v1.Environment/Step",
        batch=batch,
        actions=base64.b64encode(struct.pack("<i", 7)).decode(),
    )
    assert call("xworld.v1.Environment/GetState", batch=batch)["states"][0]["frame"] == 4
    call("xworld.v1.Environment/Close", batch=batch)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evl", "unknown subcommand evl; there are train, eval"),
        ("eval --token secret", "unknown flag --token\n"),
        ("eval --token=secret", "unknown flag --token\n"),
        ("eval scripted", "unexpected argument scripted"),
    ],
)
def test_a_mistyped_word_is_named_without_its_value(words, cause):
    result = run(XWORLD, *words.split(), ok=False)
    assert result.stderr.startswith(f"xworld: {cause}")
    assert (result.returncode, "secret" in result.stderr) == (2, False)
