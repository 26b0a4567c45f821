"""The ranking's token, its TLS, its files, and what a peer without the token can take from it."""

import contextlib
import http.server
import re
import resource
import select
import shutil
import socket
import ssl
import threading

import pytest
from helpers import (
    ROOT,
    TOKEN,
    XWORLD,
    fetch,
    make_certificate,
    peak_memory,
    run,
    running_server,
    tool,
    wait_until,
)
from proxy import running_proxy, without_proxies

SAMPLE = ROOT / "tests/fixtures/scripted.xwr"
OWN = {"XWORLD_RANKING_TOKEN": TOKEN}


@pytest.fixture
def ranking(tmp_path):
    def start(*flags, **options):
        env = without_proxies() | OWN
        return running_server("--db", tmp_path / "db", *flags, kind="ranking", env=env, **options)

    return start


def submit(url, *flags, ok=True, **env):
    command = [XWORLD, "submit", SAMPLE, "--to", url, "--name=Ada", *flags]
    usual = {k: v for k, v in without_proxies().items() if not re.search("SSL_CERT|CA_BUNDLE", k)}
    result = run(*command, ok=ok, env=usual | env, timeout=120)
    return result.stdout + result.stderr


def connect(server):
    return socket.create_connection(("127.0.0.1", server.address.rpartition(":")[2]), timeout=60)


def test_beyond_loopback_it_needs_a_token_of_its_own_and_tls(ranking, tmp_path):
    words = [XWORLD, "ranking", "--db", tmp_path / "db", "--listen=0.0.0.0:0"]
    for env, cause in [({"XWORLD_TOKEN": TOKEN}, "needs a token"), (OWN, "needs TLS")]:
        assert cause in run(*words, ok=False, timeout=60, env=without_proxies() | env).stderr
    assert list(tmp_path.iterdir()) == []
    with ranking("--allow-plaintext", listen="0.0.0.0:0") as server:
        server.address = server.address.replace("0.0.0.0", "127.0.0.1")
        assert fetch(server, "/api/ranking", headers={"Host": "far.test"})[0] == 200


def test_submit_sends_only_the_rankings_token_and_never_in_plain_text(ranking, tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n")
    with ranking() as server:
        assert "needs the ranking's token" in submit(server.url, ok=False, XWORLD_TOKEN=TOKEN)
        assert "token is wrong" in submit(server.url, ok=False, XWORLD_RANKING_TOKEN=TOKEN + "x")
        pinned = f"xworld1_{'0' * 64}_{'0' * 32}"
        assert "`xworld serve`" in submit(server.url, ok=False, XWORLD_RANKING_TOKEN=pinned)
        # A proxy would get the token in plain text, and nothing listens at this one.
        flags = ["--token-file", tmp_path / "token"]
        assert "rank 1" in submit(server.url, *flags, http_proxy="127.0.0.1:1")
    for host in ("far.invalid", "127.0.0.1.invalid:80", "localhost.invalid"):
        assert "not sent over plain HTTP" in submit(f"http://{host}", ok=False, **OWN)


def test_it_serves_tls_and_submit_trusts_what_the_usual_settings_name(ranking, tmp_path):
    flags = make_certificate(tmp_path, "server")
    (tmp_path / "trusted").mkdir()
    shutil.copy(flags[1], tmp_path / "trusted")
    run(tool("openssl"), "rehash", tmp_path / "trusted")
    other = make_certificate(tmp_path, "other")[1]
    with ranking(*flags) as server:
        assert "rank 1" in submit(server.url, "--tls-ca", flags[1], **OWN)
        for name in ("XWORLD_TLS_CA", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"):
            assert "rank 1" in submit(server.url, **OWN, **{name: flags[1]})
        assert "rank 1" in submit(server.url, **OWN, SSL_CERT_DIR=tmp_path / "trusted")
        assert "verification" in submit(server.url, ok=False, **OWN)
        assert "verification" in submit(server.url, ok=False, **OWN, SSL_CERT_FILE=other)
        assert "absent: cannot read" in submit(server.url, ok=False, SSL_CERT_FILE="absent")
        misnamed = server.url.replace("127.0.0.1", "localhost")
        assert "verification" in submit(misnamed, ok=False, **OWN, SSL_CERT_FILE=flags[1])


def test_a_proxy_and_the_ranking_each_see_only_their_own_secret(tmp_path):
    _, certificate, _, key = make_certificate(tmp_path, "server")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.headers = self.headers
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(418)

    with (
        http.server.HTTPServer(("127.0.0.1", 0), Listener) as far,
        running_proxy(far.server_port) as proxy,
    ):
        far.socket = context.wrap_socket(far.socket, server_side=True)
        threading.Thread(target=far.handle_request, daemon=True).start()
        env = {
            "HTTPS_PROXY": f"http://ada:k%65y@{proxy.address}/",
            "no_proxy": "ar.test, 10.0.0.0/8",
        }
        assert "418" in submit("https://far.test", "--tls-ca", certificate, ok=False, **OWN, **env)
    assert b"CONNECT far.test:443" in proxy.seen
    assert (b"YWRhOmtleQ==" in proxy.seen, TOKEN.encode() in proxy.seen) == (True, False)
    assert (far.headers["Authorization"], far.headers["Proxy-Authorization"]) == (
        f"Bearer {TOKEN}",
        None,
    )
    said = submit("https://far.test", ok=False, all_proxy="socks5://ada:hunter2@127.0.0.1:1")
    assert ("must be like http://" in said, "hunter2" in said) == (True, False)


def test_refused_peers_use_up_nobodys_rate(ranking):
    with ranking("--max-rate=1") as server:
        assert [fetch(server, "/api/submissions", b"x", name="Eve")[0] for _ in range(3)] == [
            401
        ] * 3
        assert "rank 1" in submit(server.url, **OWN)
        assert "1 submissions a minute" in submit(server.url, ok=False, **OWN)


@pytest.mark.parametrize(
    ("start", "status"),
    [("POST /api/submissions", 401), ("POST /a", 404), ("PUT /", 404), ("GET /api/ranking", 404)],
)
def test_no_body_is_held_without_the_token(ranking, start, status):
    mebibyte = bytes(1 << 20)
    framings = [
        (f"Content-Length: {200 << 20}", mebibyte, b""),
        ("Transfer-Encoding: chunked", b"100000\r\n" + mebibyte + b"\r\n", b"0\r\n\r\n"),
    ]
    with ranking() as server:
        assert "rank 1" in submit(server.url, **OWN)
        before = peak_memory(server.pid)
        with open(f"/proc/{server.pid}/statm") as sizes:
            cap = int(sizes.read().split()[5]) * resource.getpagesize() + (128 << 20)
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (cap, cap))
        for header, piece, end in framings:
            with connect(server) as line:
                line.sendall(f"{start} HTTP/1.1\r\nHost: a\r\n{header}\r\n\r\n".encode())
                for data in [piece] * 200 + [end]:
                    line.sendall(data)
                assert int(line.recv(4096).split()[1]) == status
        assert peak_memory(server.pid) < before + (16 << 20)


def test_stalled_connections_give_way_to_new_ones(ranking):
    def is_open(line):
        with contextlib.suppress(OSError):
            line.sendall(b"a")  # This keeps it from timing out.
            return not select.select([line], [], [], 0)[0]
        return False

    with ranking() as server, contextlib.ExitStack() as stack:
        stalled = []
        for _ in range(200):
            stalled.append(stack.enter_context(connect(server)))
            stalled = list(filter(is_open, stalled))
        wait_until(lambda: sum(map(is_open, stalled)) <= 64)
        assert "rank 1" in submit(server.url, **OWN)


def test_the_database_and_its_backup_are_their_owners_alone(ranking, tmp_path):
    database = shutil.copyfile(ROOT / "tests/fixtures/0.2/ranking.db", tmp_path / "db")
    database.chmod(0o644)
    back_up = [XWORLD, "ranking", "--db", database, "--backup", tmp_path / "copy"]
    with ranking() as server:
        submit(server.url, **OWN)
        board = fetch(server, "/api/boards/drivers/normal")
        run(*back_up, umask=0)
        assert "exists" in run(*back_up, ok=False).stderr
    modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    assert modes == {"db": 0o600, "copy": 0o600}
    (tmp_path / "copy").replace(database)
    with ranking() as server:
        assert fetch(server, "/api/boards/drivers/normal") == board
