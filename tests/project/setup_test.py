"""The locks, and installing from them with and without a conda tool."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, environment, run

ENVIRONMENTS = sorted((ROOT / "tools/envs").glob("*.in"))
BASICS = "bash cut dirname flock grep head mkdir realpath rm sed sha256sum touch uname"


@pytest.mark.parametrize("wanted", ENVIRONMENTS, ids=lambda path: path.stem)
def test_a_lock_has_what_is_wanted_and_a_hash_for_each_package(wanted):
    _, *lines = wanted.with_suffix(".lock").read_text().splitlines()
    locked = []
    for line in lines:
        conda = r"conda (?:linux-64|noarch)/(\S+)-(\S+)-\S+\.(?:conda|tar\.bz2) [0-9a-f]{64}"
        package = re.fullmatch(conda, line) or re.fullmatch(r"pip (\S+)==(\S+) [0-9a-f]{64}", line)
        locked.append(f"{package[1]}={package[2]}.".replace("_", "-"))
    for name, version in re.findall(
        r"(?m)^(?:conda|pip|pip-alone) ([\w.-]+)(?:\[.*\])?=*(.*)", wanted.read_text()
    ):
        start = f"{name}={version}{'.' * bool(version)}".replace("_", "-")
        assert any(each.startswith(start) for each in locked), f"{name}: run tools/update_locks"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a lock of one small package, on a machine with just these other programs."""
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    lock = re.search(r"conda \S+/tzdata-.*\n", (ROOT / "tools/envs/build.lock").read_text())[0]

    def install_with(programs, edit=str, **kwargs):
        (tmp_path / "tools/envs/small.lock").write_text(edit(lock))
        (tmp_path / "bin").mkdir()
        for name, path in (
            {name: shutil.which(name) for name in BASICS.split()} | programs
        ).items():
            (tmp_path / "bin" / name).symlink_to(path)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("XWORLD_CACHE", str(tmp_path / "cache"))
        for name in ("MAMBA_EXE", "CONDA_EXE", "XWORLD_PYTHON"):
            monkeypatch.delenv(name, raising=False)
        script = "source tools/toolchain.sh && environment small"
        return run("bash", "-c", script, cwd=tmp_path, **kwargs)

    return install_with


@pytest.fixture(params=["python3", "micromamba"])
def installer(request):
    if request.param == "python3":
        return {"python3": sys.executable}
    return {"micromamba": environment("conda_tool") / "bin/micromamba"}


def test_a_machine_with_no_installer_is_told_what_it_needs(install):
    assert "needs Python 3.10 or later with pip, or else" in install({}, ok=False).stderr


@pytest.mark.wheel
def test_either_installer_is_enough(installer, install):
    assert Path(install(installer).stdout.strip(), "share/zoneinfo/UTC").exists()


@pytest.mark.wheel
def test_a_package_with_another_hash_is_refused(installer, install, tmp_path):
    result = install(installer, lambda lock: lock[:-9] + "00000000\n", ok=False)
    assert "tzdata" in result.stderr
    assert not list(tmp_path.glob("cache/small-*/.complete"))


@pytest.mark.wheel
def test_a_package_that_has_gone_is_named_with_the_way_out(installer, install):
    result = install(installer, lambda lock: lock.replace("tzdata-", "tzdata-9"), ok=False)
    assert "tzdata" in result.stderr
    assert "tools/update_locks small" in result.stderr
