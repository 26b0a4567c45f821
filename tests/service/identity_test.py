"""A server's own identity, its token, and the rules for plain text."""

import concurrent.futures
import contextlib
import os
import pickle
import shutil
import socket
import ssl
import stat
import threading

import pytest
from helpers import THROTTLE, TOKEN, XWORLD, make_certificate, run, run_python, running_server
from proxy import running_proxy, without_proxies

import xworld

FILES = ["server.key", "server.crt", "token"]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def on_loopback(server):
    return server.address.replace("0.0.0.0", "127.0.0.1")


def both_get_in(address, token_file):
    run(XWORLD, "status", "--address", address, "--token-file", token_file)
    xworld.Env(address=address, token_file=token_file).close()


def both_are_refused(address, token_file, cause):
    flags = [] if token_file is None else ["--token-file", token_file]
    said = run(XWORLD, "status", "--address", address, *flags, ok=False, timeout=60).stderr
    with pytest.raises(xworld.XWorldError) as refusal:
        xworld.Env(address=address, token_file=token_file)
    for message in (said, str(refusal.value)):
        assert cause in message
        assert token_file is None or token_file.read_text().strip()[-16:] not in message


def refusal_to_serve(*flags, **env):
    return run(XWORLD, "serve", *flags, ok=False, timeout=60, env=os.environ | env).stderr


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The default identity's folder lies below this one."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server") / "identity"
    with running_server("--identity", folder) as server:
        server.folder, server.token = folder, folder / "token"
        yield server


def test_beyond_loopback_a_server_makes_an_identity_once_and_names_its_token(home, tmp_path):
    folder = home / "xworld/identity"
    with running_server():
        assert not home.exists()
    with (tmp_path / "log").open("w") as log, running_server(listen="0.0.0.0:0", stderr=log) as one:
        copy = shutil.copy(folder / "token", tmp_path / "copy")
        both_get_in(on_loopback(one), copy)
        both_are_refused(on_loopback(one), None, "no answer")
    assert {file.name: mode(file) for file in folder.iterdir()} == dict.fromkeys(FILES, 0o600)
    assert mode(folder) == 0o700
    assert f"copy {folder}/token" in (tmp_path / "log").read_text()
    assert copy.read_text()[-20:-1] not in (tmp_path / "log").read_text()
    # A shell that has the token for its clients also starts the server that belongs to it.
    with running_server(env=os.environ | {"XWORLD_TOKEN": copy.read_text()}) as again:
        both_get_in(again.address, copy)


def test_an_identity_works_at_any_address_and_from_the_variable(server, tmp_path, monkeypatch):
    both_get_in(server.address.replace("127.0.0.1", "tls://localhost"), server.token)
    with running_server("--identity", server.folder, listen=f"unix:{tmp_path}/s") as other:
        both_get_in(other.address, server.token)
    monkeypatch.setenv("XWORLD_TOKEN", server.token.read_text())
    run(XWORLD, "eval", "--episodes=2", "--address", server.address)
    report = xworld.evaluate(lambda _: [THROTTLE] * 2, episodes=2, address=server.address)
    with xworld.Env(address=server.address) as env:
        assert server.token.read_bytes()[-20:-1] not in pickle.dumps([env, report])


def test_both_clients_reach_an_identity_through_a_proxy(server):
    with running_proxy(server.address.rpartition(":")[2]) as proxy:
        env = without_proxies() | {"XWORLD_TOKEN": server.token.read_text()}
        env["https_proxy"] = f"http://ada:key@{proxy.address}"
        run(XWORLD, "status", "--address=far.test:7424", env=env)
        run_python("import xworld; xworld.Env(address='far.test:7424').close()", env=env)
    assert proxy.seen.count(b"CONNECT far.test:7424") == proxy.seen.count(b"YWRhOmtleQ==") >= 3


def test_a_server_with_another_certificate_gets_no_token(server, tmp_path, monkeypatch):
    _, certificate, _, key = make_certificate(tmp_path, "other")
    monkeypatch.setenv("XWORLD_TLS_CA", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2"])
    received = []

    def listen():
        with contextlib.suppress(OSError):
            while line := listener.accept()[0]:
                with contextlib.suppress(OSError), context.wrap_socket(line, True) as secured:
                    received.append(secured.recv(1))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=listen)).start()
        try:
            for scheme in ("", "tls://"):
                address = f"{scheme}127.0.0.1:{listener.getsockname()[1]}"
                both_are_refused(address, server.token, "not the one that the token is for")
        finally:
            listener.shutdown(socket.SHUT_RDWR)
    thread.join()
    assert not any(received)


def test_a_pinned_token_never_travels_in_plain_text(server, address, tmp_path):
    both_are_refused(address, server.token, "with the token's identity")
    both_are_refused(f"plaintext://{address}", server.token, "only ever sent over TLS")
    token = server.token.read_text().strip()
    for damaged in (token[:-1], token[:40], f'"{token}"', token + "0"):
        (tmp_path / "token").write_text(damaged)
        both_are_refused(address, tmp_path / "token", "cut off or changed")
    (tmp_path / "token").write_text(token[:-32] + "0" * 32)
    both_are_refused(server.address, tmp_path / "token", "the token is wrong")


@pytest.mark.parametrize("host", ["far.invalid", "127.0.0.1.invalid", "localhost.invalid"])
def test_a_client_refuses_plain_text_beyond_loopback(host, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    for token_file in (tmp_path / "token", None):
        both_are_refused(f"{host}:7424", token_file, "is beyond loopback")


def test_plain_text_beyond_loopback_needs_a_flag_at_both_ends(tmp_path, home):
    (token := tmp_path / "token").write_text(TOKEN)
    for flags in (["--token-file", token], ["--allow-unauthenticated"]):
        assert "needs TLS" in refusal_to_serve("--listen=0.0.0.0:0", *flags)
    assert "needs TLS" in refusal_to_serve("--listen=0.0.0.0:0", XWORLD_TOKEN=TOKEN)
    for flags in (["--allow-plaintext"], make_certificate(tmp_path, "own")):
        assert "needs a token" in refusal_to_serve("--listen=0.0.0.0:0", *flags)
    assert not home.exists()
    with (
        running_server("--token-file", token, "--allow-plaintext", listen="0.0.0.0:0") as plain,
        running_proxy(plain.address.rpartition(":")[2]) as proxy,
    ):
        assert plain.address.startswith("plaintext://")
        env = without_proxies() | {"XWORLD_TOKEN": TOKEN, "http_proxy": f"http://{proxy.address}"}
        run(XWORLD, "status", "--address=plaintext://far.test:1", env=env)
        run_python("import xworld; xworld.Env(address='plaintext://far.test:1').close()", env=env)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copied_token_reads_as_editors_save_it_and_becomes_private(server, tmp_path, encoding):
    copy = tmp_path / "copy"
    copy.write_text(f"\n {server.token.read_text()}\n", encoding, newline="\r\n")
    for before, after in [(0o644, 0o600), (0o640, 0o640)]:
        copy.chmod(before)
        run(XWORLD, "status", "--address", server.address, "--token-file", copy)
        assert mode(copy) == after
        copy.chmod(before)
        xworld.Env(address=server.address, token_file=copy).close()
        assert mode(copy) == after


def test_servers_that_start_at_once_share_one_identity(tmp_path):
    with contextlib.ExitStack() as stack, concurrent.futures.ThreadPoolExecutor(6) as pool:
        starts = [running_server("--identity", tmp_path / "id") for _ in range(6)]
        for server in list(pool.map(stack.enter_context, starts)):
            both_get_in(server.address, tmp_path / "id/token")
    assert sorted(os.listdir(tmp_path / "id")) == sorted(FILES)


@pytest.mark.parametrize("written", range(3))
def test_a_server_completes_the_identity_of_one_that_was_killed(server, tmp_path, written):
    for name in FILES[:written]:
        shutil.copy(server.folder / name, tmp_path)
    (tmp_path / ".1f.partial").write_text("half a file")
    with running_server("--identity", tmp_path) as again:
        both_get_in(again.address, tmp_path / "token")
        both_are_refused(again.address, server.token, "wrong" if written == 2 else "certificate")
    assert sorted(os.listdir(tmp_path)) == sorted(FILES)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("server.key", None, "only part of an identity"),
        ("server.crt", None, "only part of an identity"),
        ("server.key", "-----BEGIN PRIVATE KEY-----", "the key is damaged"),
        ("server.crt", "-----BEGIN CERTIFICATE-----", "damaged, or no pair"),
        ("token", TOKEN, "remove it to get a new token"),
    ],
)
def test_a_damaged_identity_is_refused_untouched(server, tmp_path, name, text, cause):
    folder = shutil.copytree(server.folder, tmp_path / "id")
    (folder / name).unlink() if text is None else (folder / name).write_text(text)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert cause in refusal_to_serve("--listen=127.0.0.1:0", "--identity", folder)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_flags_that_contradict_an_identity_are_refused(server, tmp_path):
    new = ["--identity", tmp_path / "new"]
    for flags in (["--token-file", server.token], [*new, "--allow-plaintext"]):
        assert "only with --identity" in refusal_to_serve("--listen=127.0.0.1:0", *flags)
    assert "in use" in refusal_to_serve("--listen", server.address, *new)
    assert "cannot make" in refusal_to_serve("--listen=127.0.0.1:0", "--identity", server.token)
    assert list(tmp_path.iterdir()) == []
