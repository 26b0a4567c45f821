"""Each way to install, in a fresh virtual environment outside the checkout."""

import os
import shutil
import sys
import zipfile

import onnx
import pytest
from helpers import ROOT, TOKEN, environment, evaluate, fetch, make_certificate, run, running_server

PLAY = """
import sys, gymnasium as gym, pickle, xworld
envs = gym.make_vec("XWorld-v0", 3, address=sys.argv[1] if sys.argv[1:] else None)
envs.reset(seed=0)
envs.set_state(pickle.loads(pickle.dumps(envs.get_state())))
print(envs.step([7, 7, 7])[4]["frame"])
"""

# Nothing of the checkout, the pinned Python or the toolchain.
BARE = {"PATH": "/usr/bin:/bin"}
OUTSIDE = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def install(folder, *requirements, python=sys.executable, env=OUTSIDE):
    run(python, "-m", "venv", folder, env=OUTSIDE)
    run(folder / "bin/pip", "install", "--no-compile", *requirements, env=env, cwd=folder)
    return folder


def check_whole_install(venv):
    assert run(venv / "bin/python", "-c", PLAY, env=BARE, cwd=venv).stdout == "[4 4 4]\n"
    flags = ["--agent=trained", "--episodes=2"]
    report = evaluate(*flags, program=venv / "bin/xworld", env=BARE, cwd=venv)
    assert report["agents"][0]["score"] == evaluate(*flags)["agents"][0]["score"]
    (venv / "token").write_text(TOKEN)
    secure = [*make_certificate(venv, "server"), "--token-file", venv / "token"]
    with running_server(*secure, program=venv / "bin/xworld") as server:
        env = BARE | {"XWORLD_TOKEN": TOKEN, "XWORLD_TLS_CA": str(venv / "server.crt")}
        assert server.address.startswith("tls://")
        played = run(venv / "bin/python", "-c", PLAY, server.address, env=env, cwd=venv)
        assert played.stdout == "[4 4 4]\n"
        run(venv / "bin/xworld", "doctor", "--address", server.address, env=env, cwd=venv)
    run(
        venv / "bin/xworld",
        "replay",
        ROOT / "tests/fixtures/scripted.xwr",
        "--html=a.html",
        env=BARE,
        cwd=venv,
    )
    assert "createRules" in (venv / "a.html").read_text()
    with running_server("--db", venv / "db", program=venv / "bin/xworld", kind="ranking") as server:
        assert b"XWorld ranking" in fetch(server, "/")[1]
    # Every library is the wheel's own or the system's, so the toolchain can go.
    (program,) = venv.glob("lib/*/site-packages/xworld/_bin/xworld")
    for line in run("ldd", program, env=BARE).stdout.splitlines():
        if "=>" in line:
            assert line.split()[2].startswith((str(venv), "/lib", "/usr/lib")), line


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    (built,) = folder.glob("xworld-*-py3-none-manylinux_*.whl")
    return built


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", ROOT, tmp_path / "a clone")
    return tmp_path / "a clone"


@pytest.mark.wheel
def test_the_wheel(wheel, tmp_path):
    assert "xworld/py.typed" in zipfile.ZipFile(wheel).namelist()
    check_whole_install(install(tmp_path, wheel))


@pytest.mark.wheel
def test_the_onnx_extra_is_all_that_a_model_needs(wheel, tmp_path):
    model = """<ir_version: 9, opset_import: ["" : 18]>
        driver (float[N, 104] x) => (int64[N] y)
        { z = Sub(x, x) y = ArgMax<axis=1, keepdims=0>(z) }"""
    onnx.save(onnx.parser.parse_model(model), tmp_path / "driver.onnx")
    flags = ["--agent", tmp_path / "driver.onnx", "--episodes=2"]
    venv = install(tmp_path / "venv", f"{wheel}[onnx]")
    report = evaluate(*flags, program=venv / "bin/xworld", env=BARE, cwd=venv)
    assert report["agents"][0]["score"] == evaluate(*flags)["agents"][0]["score"]


@pytest.mark.parametrize(
    "python",
    [
        pytest.param("python", marks=pytest.mark.wheel),
        pytest.param("oldest_python", marks=pytest.mark.slow),
        pytest.param("newest_python", marks=pytest.mark.slow),
    ],
)
def test_a_client_only_install_needs_no_toolchain(address, tmp_path, python):
    cache = tmp_path / "cache"
    venv = install(
        tmp_path / "venv",
        ROOT,
        python=environment(python) / "bin/python",
        env=OUTSIDE | {"XWORLD_CLIENT_ONLY": "1", "XWORLD_CACHE": str(cache)},
    )
    assert not cache.exists()
    assert run(venv / "bin/python", "-c", PLAY, address, env=BARE, cwd=venv).stdout == "[4 4 4]\n"
    for command in ([venv / "bin/python", "-c", PLAY], [venv / "bin/xworld", "eval"]):
        assert "client-only install" in run(*command, ok=False, env=BARE, cwd=venv).stderr


@pytest.mark.slow
@pytest.mark.parametrize("source", ["{path}", "git+{uri}"])
def test_installing_from_source_works_with_the_checkout_gone(clone, tmp_path, source):
    venv = install(tmp_path / "venv", source.format(path=clone, uri=clone.as_uri()))
    shutil.rmtree(clone)
    check_whole_install(venv)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "pins"),
    [
        (
            "oldest_python",
            [
                "grpcio==1.60.0",
                "gymnasium==1.1.0",
                "numpy==1.24.0",
                "protobuf==4.25.0",
                "tqdm==4.60.0",
                "zstandard==0.21.0",
            ],
        ),
        ("newest_python", []),
    ],
)
def test_the_oldest_and_newest_python_and_libraries(wheel, tmp_path, python, pins):
    venv = install(tmp_path, wheel, "pytest", *pins, python=environment(python) / "bin/python")
    check_whole_install(venv)
    tests = [
        ROOT / f"python/tests/{name}_test.py"
        for name in ("vector_env", "connection", "transport", "evaluate", "replay")
    ]
    run(
        venv / "bin/python", "-m", "pytest", "-p", "no:cacheprovider", *tests, env=OUTSIDE, cwd=venv
    )
