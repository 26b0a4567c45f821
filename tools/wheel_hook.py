"""Hatch's build hook: puts the compiled program, its libraries and its pages in the wheel.

With XWORLD_CLIENT_ONLY=1, or away from Linux, the wheel is pure Python and needs no toolchain.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_GLIBC = "2_28"  # The toolchain's sysroot.
_HEADERS_ONLY = {"cli11", "cpp-httplib", "indicators"}


class BundleProgram(BuildHookInterface):  # type: ignore[type-arg]
    scratch: tempfile.TemporaryDirectory[str]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        client_only = os.environ.get("XWORLD_CLIENT_ONLY", "0") not in {"", "0"}
        # An editable install runs the checkout's launcher.
        if client_only or sys.platform != "linux" or version == "editable":
            return
        root = Path(self.root)
        build(root)
        self.scratch = tempfile.TemporaryDirectory()
        bundle(
            root / ".build/xworld",
            (root / ".build/xworld.toolchain").resolve(),
            Path(self.scratch.name),
        )
        shutil.copytree(root / ".build/pages", Path(self.scratch.name, "pages"))
        build_data["force_include"][self.scratch.name] = "xworld/_bin"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-manylinux_{_GLIBC}_{platform.machine()}"


def build(root: Path) -> None:
    used_before = (root / "bazel-bin").exists()
    environment = {"XWORLD_PYTHON": sys.executable, **os.environ}  # It may not be on PATH.
    for command in ([f"{root}/xworld", "--help"], [f"{root}/tools/build_pages"]):
        if subprocess.run(
            command, stdout=subprocess.DEVNULL, env=environment, check=False
        ).returncode:
            sys.exit("xworld: the build failed. XWORLD_CLIENT_ONLY=1 installs the client alone.")
    if not used_before:  # pip's own clone goes away, and must not leave Bazel's server and outputs.
        subprocess.run([root / "tools/bazel", "clean", "--expunge"], check=True)


def bundle(program: Path, toolchain: Path, out: Path) -> None:
    """Copies the program and its libraries from the toolchain, and points them at each other."""
    environment = {key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"}
    listing = subprocess.check_output(["ldd", program], text=True, env=environment)
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.+) \(", listing)}
    libraries = {name: path for name, path in found.items() if path.is_relative_to(toolchain)}
    for name, source in {"xworld": program, **libraries}.items():
        shutil.copy(source, out / name)
        (out / name).chmod(0o755)
        subprocess.run([toolchain / "bin/strip", "--strip-unneeded", out / name], check=True)
        # Unlike a runpath, an rpath wins over the user's LD_LIBRARY_PATH.
        patch = [toolchain / "bin/patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", out / name]
        subprocess.run(patch, check=True)  # type: ignore[arg-type]
    copy_licences(toolchain, {str(path.relative_to(toolchain)) for path in libraries.values()}, out)


def copy_licences(toolchain: Path, files: set[str], out: Path) -> None:
    """Credits the packages that `files` belong to, and those compiled in from headers."""
    lines = []
    for record in sorted((toolchain / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if files.isdisjoint(package["files"]) and package["name"] not in _HEADERS_ONLY:
            continue
        info = Path(package.get("extracted_package_dir", toolchain)) / "info"
        if "license" not in package:  # A lock does not have it, so py-rattler records none.
            package = json.loads((info / "index.json").read_text())
        lines.append(f"{package['name']} {package['version']}: {package.get('license')}\n")
        if (info / "licenses").is_dir():
            shutil.copytree(info / "licenses", out / "licences" / package["name"])
    lines.append("In pages/player.html: Emscripten and musl (MIT), and libc++ (Apache-2.0).\n")
    (out / "THIRD_PARTY.txt").write_text("".join(lines))
