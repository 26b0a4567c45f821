"""Installs a lock's conda-forge packages without a conda tool: install_packages.py LOCK PREFIX."""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from rattler.exceptions import InstallerError

CHANNEL = "conda-forge"


def entries(file: Path, source: str) -> list[list[str]]:
    """The other words of each line that starts with `source`."""
    lines = (line.split() for line in file.read_text().splitlines())
    return [words[1:] for words in lines if words[:1] == [source]]


def record(path: str, sha256: str) -> rattler.RepoDataRecord:
    subdir, file = path.split("/")
    name, version, build = file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(
        name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256)
    )
    channel = rattler.Channel(CHANNEL).base_url
    return rattler.RepoDataRecord(package, file, channel + path, channel)


def install(records: list[rattler.RepoDataRecord], prefix: Path) -> None:
    """Each download is checked against its record's hash."""
    asyncio.run(
        rattler.install(
            records,
            prefix,
            cache_dir=Path(os.environ["XWORLD_CACHE"], "packages"),
            execute_link_scripts=True,
            show_progress=sys.stderr.isatty(),
            client=rattler.Client.default_client(),
        )
    )


if __name__ == "__main__":
    lock, folder = map(Path, sys.argv[1:])
    try:
        install([record(*entry) for entry in entries(lock, "conda")], folder)
    except InstallerError as error:
        sys.exit(f"xworld: {error}")
