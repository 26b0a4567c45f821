"""A server that several people use: TLS, the token, the limits, and its status."""

import contextlib
import json
import os
import queue
import re

import grpc
import numpy as np
import pytest
from helpers import (
    THROTTLE,
    TOKEN,
    XWORLD,
    evaluate,
    make_certificate,
    peak_memory,
    run,
    running_server,
    status_of,
    wait_until,
)
from relay import Relay

import xworld
from xworld import _messages as pb

SERVICE = "/xworld.v1.Environment/"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    flags = make_certificate(folder, "server")
    make_certificate(folder, "stranger")
    (folder / "token").write_bytes(b"\xef\xbb\xbf" + TOKEN.encode() + b"\r\n\r\n")
    with (
        (folder / "log").open("w") as log,
        running_server(*flags, "--token-file", folder / "token", stderr=log) as server,
    ):
        server.folder = folder
        server.access = {"token_file": folder / "token", "tls_ca": folder / "server.crt"}
        yield server


def test_both_clients_get_in_with_files_or_variables(guarded, monkeypatch):
    assert guarded.address.startswith("tls://")
    xworld.VectorEnv(1, address=guarded.address, **guarded.access).close()
    flags = ["--episodes=2", "--agent=random", "--address", guarded.address]
    files = ["--token-file", guarded.access["token_file"], "--tls-ca", guarded.access["tls_ca"]]
    assert evaluate(*flags, *files)["agents"][0]["episodes"] == 2
    monkeypatch.setenv("XWORLD_TOKEN", TOKEN)
    monkeypatch.setenv("XWORLD_TLS_CA", str(guarded.access["tls_ca"]))
    assert evaluate(*flags)["agents"][0]["episodes"] == 2
    report = xworld.evaluate(lambda x: [THROTTLE] * 2, episodes=2, address=guarded.address)
    assert len(report.scores) == 2
    xworld.Env().close()  # A private server needs neither.


@pytest.mark.parametrize("token", [TOKEN[:-1], TOKEN[:-1] + "!", TOKEN + "0", None])
def test_every_call_is_refused_without_the_right_token(guarded, token):
    envs = xworld.VectorEnv(1, address=guarded.address, **guarded.access)
    before = envs.get_state()
    # In each message that names a batch, that is the first field.
    request = pb.CloseRequest(batch=envs._batch.session._id).SerializeToString()
    metadata = [("authorization", f"Bearer {token}")] if token else []
    trust = grpc.ssl_channel_credentials(guarded.access["tls_ca"].read_bytes())
    methods = pb.Request.DESCRIPTOR.file.services_by_name["Environment"].methods
    assert len(methods) > 20
    with grpc.secure_channel(guarded.address.removeprefix("tls://"), trust) as channel:
        for method in methods:
            with pytest.raises(grpc.RpcError) as refusal:
                channel.unary_unary(SERVICE + method.name)(request, metadata=metadata)
            assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED, method.name
    assert envs.get_state() == before
    envs.close()
    log = (guarded.folder / "log").read_text()
    # Only the first refusal in ten seconds is logged.
    assert ("whose token is wrong" if token else "whose token is") in log
    assert TOKEN[:-1] not in log


def test_a_missing_token_or_a_wrong_certificate_is_named(guarded):
    token, ca = guarded.access.values()
    plain = guarded.address.removeprefix("tls://")
    for address, access, cause in [
        (guarded.address, {"tls_ca": ca}, "needs a token"),
        (guarded.address, {"token_file": token}, "CERTIFICATE_VERIFY_FAILED|certificate verify"),
        (guarded.address, {"token_file": token, "tls_ca": ca.with_stem("stranger")}, "(?i)verify"),
        (plain, {"token_file": token}, "no answer"),
    ]:
        with pytest.raises(xworld.ServerError, match=cause):
            xworld.VectorEnv(1, address=address, **access)
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in access.items()]
        said = run(XWORLD, "eval", "--address", address, *flags, ok=False).stderr
        assert address in said
        assert re.search(cause, said)


def test_serve_refuses_bad_secrets(guarded):
    def refusal(*flags, **env):
        command = [XWORLD, "serve", "--listen=127.0.0.1:0", *flags]
        return run(*command, ok=False, timeout=30, env=os.environ | env).stderr

    key, other = guarded.folder / "server.key", guarded.folder / "stranger.crt"
    assert "hunter2" not in refusal(XWORLD_TOKEN="hunter2")
    assert "both --tls-cert and --tls-key" in refusal("--tls-key", key)
    assert "holds no certificate" in refusal("--tls-cert", key, "--tls-key", key)
    assert "no pair" in refusal("--tls-cert", other, "--tls-key", key)


def test_the_status_has_totals_and_no_batchs_id():
    with running_server() as server:
        envs = xworld.VectorEnv(5, {"observation": "pixels"}, address=server.address)
        envs.reset()
        envs.step([THROTTLE] * 5)
        status = status_of(server)
        assert [status[key] for key in ("batches", "games", "steps")] == [1, 5, 5]
        wait_until(lambda: envs.step([THROTTLE] * 5) and status_of(server)["steps_per_second"] > 0)
        assert status["renderers"] == ["cpu"]
        assert status["version"] == xworld.__version__
        assert envs._batch.session._id not in json.dumps(status)
        envs.close()


def test_input_past_a_limit_is_refused_without_taking_the_memory(tmp_path):
    with running_server("--max-request=4", "--max-memory=64") as server:
        envs = xworld.VectorEnv(1, address=server.address)
        envs.reset()
        before = peak_memory(server.pid)
        with pytest.raises(xworld.ServerError, match="--max-memory"):
            xworld.VectorEnv(1_000_000, address=server.address)
        (tmp_path / "huge").write_bytes(bytes(5 << 20))
        with pytest.raises(xworld.ServerError, match="--max-request"):
            envs.load_checkpoint(tmp_path / "huge")
        with grpc.insecure_channel(server.address) as channel:
            set_state = channel.unary_unary(SERVICE + "SetState")
            with pytest.raises(grpc.RpcError, match="too many parts"):
                set_state(pb.SetStateRequest(states=[{}]).SerializeToString() * 2_000_000)
            with pytest.raises(grpc.RpcError, match="gzip"):
                set_state(bytes(200 << 20), compression=grpc.Compression.Gzip)
        assert peak_memory(server.pid) < before + (40 << 20)
        assert envs.step([THROTTLE])[4]["frame"] == 4
        envs.close()


def test_streams_are_limited():
    with running_server("--max-streams=1") as server:
        envs = xworld.Env(address=server.address)
        with pytest.raises(xworld.ServerError, match="--max-streams"):
            xworld.Env(address=server.address)
        assert status_of(server)["batches"] == 1
        envs.close()


def test_a_stalled_or_huge_client_does_not_hold_up_another():
    options = [("grpc.max_receive_message_length", -1)]
    with running_server() as server, grpc.insecure_channel(server.address, options) as channel:
        # One client asks for far more than fits the line, and reads none of it.
        outbox = queue.SimpleQueue()
        responses = channel.stream_stream(SERVICE + "Stream")(iter(outbox.get, None))
        outbox.put(pb.Request(create={"num_envs": 20_000}).SerializeToString())
        batch = pb.Response.FromString(next(responses)).created.batch
        for _ in range(100):
            outbox.put(pb.Request(observe={"batch": batch}).SerializeToString())

        # Another is in the middle of a rollout that would take hours.
        create = pb.CreateRequest(num_envs=500, config={"frame_skip": 1000})
        created = channel.unary_unary(SERVICE + "Create")(create.SerializeToString())
        batch = pb.CreateResponse.FromString(created).batch
        rollout = pb.RolloutRequest(batch=batch, agent={"name": "planner"}, steps=2000)
        huge = channel.unary_unary(SERVICE + "Rollout").future(rollout.SerializeToString())
        wait_until(lambda: status_of(server)["steps"] > 0)

        with contextlib.closing(xworld.VectorEnv(1000, address=server.address)) as small:
            small.reset()
            frames = [small.step(np.full(1000, THROTTLE))[4]["frame"][0] for _ in range(10)]
        assert (frames[-1], huge.done()) == (40, False)
        outbox.put(None)


def test_doctor_checks_the_machine_and_a_server_and_says_what_to_fix(guarded):
    def checks(*flags, ok=True, **env):
        printed = run(XWORLD, "doctor", "--json", *flags, ok=ok, env=os.environ | env).stdout
        return {check["name"]: check for check in json.loads(printed)["checks"]}

    found = checks(XWORLD_SIMD="emu128", XWORLD_FFMPEG="/absent")
    assert found["opengl"]["grade"] == "OK"
    assert "MB/s" in found["bandwidth"]["found"]
    assert "ms" in found["round_trip"]["found"]
    assert "Unset XWORLD_SIMD" in found["simd"]["fix"]
    assert found["ffmpeg"]["grade"] == "WARNING"
    refused = checks("--address", guarded.address, "--tls-ca", guarded.access["tls_ca"], ok=False)
    assert "--token-file" in refused["server"]["fix"]


def test_doctor_tells_a_long_line_from_a_narrow_one(address):
    def bandwidth(**line):
        with Relay(address, **line) as relay:
            printed = run(XWORLD, "doctor", "--json", "--address", relay.address).stdout
        found = {check["name"]: check["found"] for check in json.loads(printed)["checks"]}
        return [float(n.replace(",", "")) for n in re.findall(r"\d[\d,.]*", found["bandwidth"])]

    # However slow the machine is, at least the delay must be left out of the time.
    megabytes, observations = bandwidth(delay=0.2)[:2]
    seconds = 2048 / (observations - 1)
    assert megabytes + 1 > 2048 * 416e-6 / max(seconds - 0.2, seconds / 200)
    assert bandwidth(rate=5e6)[0] < 6


@pytest.mark.parametrize("kind", ["rsa:2048", "ec -pkeyopt group:P-256", "ec -pkeyopt group:P-384"])
def test_both_clients_take_the_usual_certificates_as_editors_save_them(tmp_path, kind):
    flags = make_certificate(tmp_path, "server", kind)
    for file in flags[1::2]:
        file.write_bytes(b"\xef\xbb\xbf\r\n" + file.read_bytes().replace(b"\n", b"\r\n"))
    with running_server(*flags) as server:
        run(XWORLD, "status", "--address", server.address, "--tls-ca", flags[1])
        xworld.Env(address=server.address, tls_ca=flags[1]).close()


@pytest.mark.parametrize(
    ("kind", "name"),
    [("ec -pkeyopt group:P-521", "P-521"), ("ed25519", "ED25519"), ("rsa:512", "key too small")],
)
def test_both_servers_refuse_another_certificate_by_name(tmp_path, kind, name):
    flags = ["--listen=127.0.0.1:0", *make_certificate(tmp_path, "server", kind)]
    for command in (["serve"], ["ranking", "--db", tmp_path / "db"]):
        assert name in run(XWORLD, *command, *flags, ok=False, timeout=60).stderr
