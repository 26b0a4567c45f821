"""What a peer without the token can take from a server. These speak HTTP/2 by hand, on loopback."""

import contextlib
import itertools
import json
import resource
import socket
import struct

import grpc
import pytest
from helpers import THROTTLE, TOKEN, peak_memory, run, running_server, tool, wait_until

import xworld

CHECK, WATCH = "/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch"
REFLECTION = "/grpc.reflection.{}.ServerReflection/ServerReflectionInfo"
STREAM = "/xworld.v1.Environment/Stream"
GUARDED = [
    WATCH,
    *map(REFLECTION.format, ["v1", "v1alpha"]),
    STREAM,
    "/a/b",
]
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"
BEARER = [("authorization", f"Bearer {TOKEN}")]
BUFFERS_AT_MOST = (
    128 << 20
)  # The server's limits allow them 66 MiB, and the allocator adds to that.
DATA, HEADERS, RESET, SETTINGS = 0, 1, 3, 4


@pytest.fixture
def server(tmp_path):
    """It can take no more than 256 MiB beyond what it has at its start."""
    (tmp_path / "token").write_text(TOKEN)
    limits = ["--max-streams=4", "--max-memory=256", "--max-request=1"]
    with running_server("--token-file", tmp_path / "token", *limits) as server:
        server.access = {"address": server.address, "token_file": tmp_path / "token"}
        with xworld.Env(**server.access), open(f"/proc/{server.pid}/statm") as sizes:
            cap = int(sizes.read().split()[5]) * resource.getpagesize() + (256 << 20)
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (cap, cap))
        with grpc.insecure_channel(server.address) as server.channel:
            yield server


def assert_still_serves(server):
    assert server.channel.unary_unary(CHECK)(b"") == SERVING
    with xworld.Env(**server.access) as env:
        env.reset()
        assert env.step(THROTTLE)[4]["frame"] == 4


def is_served(server):
    with contextlib.suppress(xworld.ServerError), xworld.Env(**server.access):
        return True
    return False


def frame(kind, payload, stream=0, flags=0):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


def connect(server):
    """The connection lets the server send no data, so no call with a reply can end on it."""
    line = socket.create_connection(server.address.split(":"), timeout=60)
    line.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS, struct.pack(">HI", 4, 0)))
    return line


def start_call(line, path, stream):
    headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "a"}
    headers |= {"content-type": "application/grpc", "te": "trailers"}
    block = "".join(f"\0{len(key):c}{key}{len(value):c}{value}" for key, value in headers.items())
    line.sendall(frame(HEADERS, block.encode(), stream, flags=4))


def test_huge_requests_are_not_taken_in(server):
    before, huge = peak_memory(server.pid), bytes(400 << 20)

    def send(path):
        # A connection's window widens with use, and with it what arrives before a refusal.
        with grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)]) as line:
            return line.unary_unary(path)(huge)

    assert send(CHECK) == SERVING
    for path in GUARDED:
        with pytest.raises(grpc.RpcError) as refusal:
            send(path)
        assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
    assert peak_memory(server.pid) < before + BUFFERS_AT_MOST
    assert_still_serves(server)


def test_stalled_calls_are_ended_and_take_no_stream_from_a_user(server):
    with connect(server) as line, line.makefile("rb") as frames:
        waiting = set(range(1, 121, 2))
        for stream in sorted(waiting):
            start_call(line, [CHECK, CHECK, *GUARDED][stream % 7], stream)
        assert is_served(server)
        while waiting:
            head, flags, stream = struct.unpack(">IBI", frames.read(9))
            frames.read(head >> 8)
            if head & 0xFF == RESET or (head & 0xFF == HEADERS and flags & 1):
                waiting.discard(stream)


def test_a_flood_of_calls_on_many_connections_stays_within_the_buffers(server):
    before = peak_memory(server.pid)
    with contextlib.ExitStack() as stack:
        lines = [stack.enter_context(connect(server)) for _ in range(400)]
        for first, line in itertools.product(range(1, 129, 32), lines):
            with contextlib.suppress(ConnectionError):  # A full server closes some.
                for stream in range(first, first + 32, 2):
                    start_call(line, CHECK, stream)
                    line.sendall(frame(DATA, b"\0\x7f" * 8000, stream) * 4)
    assert peak_memory(server.pid) < before + BUFFERS_AT_MOST
    wait_until(lambda: is_served(server))


def test_a_user_steps_on_after_another_has_filled_the_buffers(server):
    with xworld.Env(**server.access) as env:
        env.reset()
        with pytest.raises(grpc.RpcError) as refusal:
            server.channel.unary_unary(STREAM)(bytes(400 << 20), metadata=BEARER)
        assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert env.step(THROTTLE)[4]["frame"] == 4


def test_connections_are_limited_and_come_back(server):
    def is_taken(line):
        with contextlib.suppress(ConnectionError):
            return line.recv(1) != b""
        return False

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with xworld.Env(**server.access) as env, contextlib.ExitStack() as lines:
        env.reset()
        assert not all(is_taken(lines.enter_context(connect(server))) for _ in range(1100))
        assert env.step(THROTTLE)[4]["frame"] == 4
    wait_until(lambda: is_served(server))


def test_the_token_opens_reflection_and_the_watch_of_health(server):
    words = ["-plaintext", "-H", f"authorization: Bearer {TOKEN}", server.address]
    assert json.loads(run(tool("grpcurl"), *words, CHECK[1:]).stdout) == {"status": "SERVING"}
    with xworld.Env(**server.access):
        reports = server.channel.unary_stream(WATCH)(b"", metadata=BEARER)
        assert next(reports) == SERVING
        server.terminate()
        assert next(reports) == NOT_SERVING
        assert server.channel.unary_unary(CHECK)(b"") == NOT_SERVING
    assert server.wait(60) == 0
