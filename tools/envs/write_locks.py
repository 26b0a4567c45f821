"""Solves each NAME.in given, or all, and writes NAME.lock. Run it through tools/update_locks."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import rattler
from install_packages import CHANNEL, entries, install

FOLDER = Path(__file__).parent

# The oldest machine that the locks are for, whichever one writes them.
GLIBC_MINOR = 28
MACHINE = {"__glibc": f"2.{GLIBC_MINOR}", "__linux": "4.18", "__unix": "0"}
WHEELS = [f"manylinux_2_{minor}" for minor in range(GLIBC_MINOR, 4, -1)] + ["manylinux2014"]


def solve_conda(specs: list[str]) -> list[rattler.RepoDataRecord]:
    machine = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in MACHINE.items()
    ]
    gateway = rattler.Gateway(Path(os.environ["XWORLD_CACHE"], "repodata"))
    solving = rattler.solve(
        [CHANNEL], specs, gateway, platforms=["linux-64", "noarch"], virtual_packages=machine
    )
    return sorted(asyncio.run(solving), key=lambda record: record.file_name)


def solve_pip(specs: list[str], python: Path) -> list[str]:
    """The lock's lines for what pip would add to `python`."""
    with tempfile.NamedTemporaryFile() as report:
        command = [str(python), "-I", "-m", "pip", "install", "--quiet", "--dry-run"]
        command += [f"--report={report.name}"]
        command += [f"--platform={wheel}_x86_64" for wheel in WHEELS]
        subprocess.run(command + specs, check=True)
        added = json.load(report)["install"]
    return sorted(
        "pip {name}=={version} ".format(**each["metadata"]).lower()
        + each["download_info"]["archive_info"]["hashes"]["sha256"]
        for each in added
    )


def write_lock(wanted: Path) -> None:
    conda, pip, alone = (
        [spec for (spec,) in entries(wanted, source)] for source in ("conda", "pip", "pip-alone")
    )
    # Without a Python of its own, an environment is for any from the oldest on.
    records = solve_conda(conda or ["python=3.10", "pip"])
    lines = [f"# Written by tools/update_locks from {wanted.name}."]
    if conda:
        lines += [f"conda {r.subdir}/{r.file_name} {(r.sha256 or b'').hex()}" for r in records]
    if pip:
        with tempfile.TemporaryDirectory(dir=os.environ["XWORLD_CACHE"]) as prefix:
            install(records, Path(prefix))
            lines += solve_pip(["--only-binary=:all:", *pip], Path(prefix, "bin/python"))
            lines += solve_pip(["--no-deps", *alone], Path(prefix, "bin/python")) if alone else []
    wanted.with_suffix(".lock").write_text("\n".join(lines) + "\n")
    print(f"{wanted.stem}: {len(lines) - 1} packages")


if __name__ == "__main__":
    known = {file.stem: file for file in sorted(FOLDER.glob("*.in"))}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"xworld: there is no environment {min(unknown)}; there are {', '.join(known)}")
    for name in sys.argv[1:] or known:
        write_lock(known[name])
