"""What several test files need."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import numpy as np

from xworld import _messages as pb
from xworld._client import files

ROOT = Path(__file__).resolve().parents[2]
XWORLD = ROOT / "xworld"
THROTTLE = 7
TOKEN = "a-token-for-tests-0123456789"


@contextlib.contextmanager
def running_server(
    *flags, listen="127.0.0.1:0", program=XWORLD, stderr=subprocess.DEVNULL, kind="serve", env=None
):
    """Its process gets the `url` that it prints, and that URL's `address` and any `secret`."""
    command = [program, kind, f"--listen={listen}", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": stderr, "text": True}
    with subprocess.Popen(command, env=env, **pipes) as server:
        try:
            line = server.stdout.readline()
            assert line.startswith("listening on ")
            server.url = line.split()[-1]
            server.address, _, server.secret = server.url.partition("/?secret=")
            yield server
        finally:
            server.kill()


def without_browser():
    """Returns the environment of a machine that has no browser to open."""
    hidden = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return {name: value for name, value in os.environ.items() if name not in hidden}


@contextlib.contextmanager
def served_page(*words, cwd=None, **env):
    """Runs `play` or `replay --window`. Its process gets the page's `url`, and that URL's parts."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = without_browser() | env
    with subprocess.Popen([XWORLD, *words], cwd=cwd, env=env, **pipes) as command:
        try:
            said = ""
            while "the page is at " not in said:
                line = command.stderr.readline()
                assert line, said
                said += line
            command.url = said.split()[-1]
            command.address, command.secret = command.url.split("/?secret=")
            yield command
        finally:
            command.kill()


def private_server(envs):
    """Its process, and the folder of its socket."""
    server = envs._batch.session.connection.server
    return server.process, Path(server.address.removeprefix("unix:")).parent


def fetch(server, path, /, body=None, headers=(), **query):
    """The status and the body, parsed if it is JSON, from a server of pages with its secret."""
    if server.secret:
        query = {"secret": server.secret} | query
    url = f"{server.address}{path}?{urllib.parse.urlencode(query)}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = direct.open(urllib.request.Request(url, body, dict(headers)), timeout=60)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        is_json = response.headers["Content-Type"] == "application/json"
        return response.status, json.load(response) if is_json else response.read()


def altered(replay, change):
    """A whole file again, after `change` has had its message."""
    message = pb.Replay.FromString(replay[32:])
    change(message)
    return files.wrap("replay", 0, message.SerializeToString())


def run(*command, ok=True, **kwargs):
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False, **kwargs
    )
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    return result


def run_python(code, *args, **kwargs):
    """Runs `code` in a process of its own, and returns what it printed."""
    return run(sys.executable, "-c", textwrap.dedent(code), *args, timeout=120, **kwargs).stdout


def evaluate(*flags, program=XWORLD, **kwargs):
    return json.loads(run(program, "eval", "--json", *flags, **kwargs).stdout)


def status_of(server):
    return json.loads(run(XWORLD, "status", "--json", "--address", server.address).stdout)


def tool(name):
    """A program of the pinned toolchain."""
    return ROOT / ".build/xworld.toolchain/bin" / name


def environment(name):
    """The folder of tools/envs/NAME.lock, which is installed on first use."""
    script = f"source tools/toolchain.sh && environment {name}"
    return Path(run("bash", "-c", script, cwd=ROOT).stdout.strip())


def shared_library(source, folder):
    """Compiles C that stands in for a part of another kind of machine."""
    (folder / "library.c").write_text(source)
    run(tool("clang"), "-shared", "-fPIC", "library.c", "-o", "library.so", cwd=folder)
    return folder / "library.so"


def processor_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def peak_memory(pid):
    """Returns the most bytes that the process has had in RAM."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) << 10


def is_idle(pid):
    """Whether all its threads sleep. One that only waits for a core does not."""
    with contextlib.suppress(OSError):  # A thread has just ended.
        stats = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/stat")]
        return all(stat.rpartition(")")[2].split()[0] != "R" for stat in stats)
    return False


def make_certificate(folder, name, kind="rsa:2048"):
    """Writes NAME.crt and NAME.key for loopback and far.test, and returns a server's flags."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    names = "subjectAltName=IP:127.0.0.1,DNS:far.test"
    options = f"req -x509 -newkey {kind} -nodes -subj /CN=xworld -addext {names}"
    run(tool("openssl"), *options.split(), "-out", certificate, "-keyout", key)
    return ["--tls-cert", certificate, "--tls-key", key]


def wait_until(condition, seconds=120):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def assert_same(actual, expected):
    """Nested results are equal in structure, dtype and every bit."""
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_same(actual[key], expected[key])
    elif isinstance(expected, tuple | list) or getattr(expected, "dtype", None) == np.object_:
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        assert actual.tobytes() == expected.tobytes()
    else:
        assert actual == expected
