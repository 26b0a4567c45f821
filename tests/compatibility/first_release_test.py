"""The first release's own Python, from git's history, against this one."""

import os
import sys

import pytest
from helpers import ROOT, environment, evaluate, run

pytestmark = pytest.mark.slow

FIRST_RELEASE = "2d9091d"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """Its checkout, with today's program and the weights that are built into that."""
    folder = tmp_path_factory.mktemp("first")
    run("git", "archive", FIRST_RELEASE, "-o", folder / "all.tar", cwd=ROOT)
    run("tar", "xf", "all.tar", cwd=folder)
    for name in ("xworld", "agents/trained.xww"):
        (folder / name).unlink()
        (folder / name).symlink_to(ROOT / name)
    (folder / ".build").symlink_to(ROOT / ".build")
    return folder


def test_its_client_passes_its_tests_against_todays_server(old):
    env = os.environ | {"PYTHONPATH": str(old / "python")}
    found = run(sys.executable, "-c", "import xworld; print(xworld.__version__)", env=env)
    assert found.stdout == "0.1.0\n"
    run(sys.executable, "-m", "pytest", "-q", "python/tests", cwd=old, env=env)


@pytest.mark.parametrize(
    ("python", "example", "flags"),
    [
        ("python", "ppo.py", "--minutes=0.05 --num-envs=16 --out=."),
        ("python", "sb3_ppo.py", "--steps=1 --out=policy.xww"),
        ("ray", "rllib_ppo.py", "--iterations=1 --num-envs=8 --out=policy.xww"),
    ],
)
def test_its_examples_train_with_todays_package(old, python, example, flags, tmp_path):
    command = [environment(python) / "bin/python", old / "python/examples" / example]
    env = os.environ | {"RAY_USAGE_STATS_ENABLED": "0"}
    run(*command, *flags.split(), cwd=tmp_path, env=env)
    report = evaluate("--agent=policy.xww", "--episodes=2", cwd=tmp_path)
    assert report["agents"][0]["episodes"] == 2


def test_its_pixel_example_runs(old, tmp_path):
    example = old / "python/examples/imitate_pixels.py"
    run(sys.executable, example, "--minutes=0.05", "--out", tmp_path / "driver.pt")
    assert (tmp_path / "driver.pt").exists()
