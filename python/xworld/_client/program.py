"""Finds the compiled xworld program."""

import functools
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from xworld._errors import ServerError

_PACKAGE = Path(__file__).resolve().parents[1]


def program_environment() -> dict[str, str]:
    """Gives this process's variables, and the place of ONNX Runtime's library if it has one."""
    package = importlib.util.find_spec("onnxruntime")
    folders = package.submodule_search_locations if package else None
    found = [path for each in folders or () for path in Path(each).glob("capi/libonnxruntime.so*")]
    return ({"XWORLD_ONNXRUNTIME": str(found[0])} if found else {}) | dict(os.environ)


@functools.cache
def find_program() -> str:
    """Gives the wheel's program or, when the package runs from a checkout, that checkout's."""
    bundled = _PACKAGE / "_bin" / "xworld"
    if bundled.exists():
        return str(bundled)
    checkout = _PACKAGE.parent.parent
    launcher = checkout / "xworld"
    if not (launcher.is_file() and (checkout / "WORKSPACE").exists()):
        raise ServerError(
            "this is a client-only install of xworld, which has no server and no command. Pass "
            'address="HOST:PORT" of a running `xworld serve`, or install the whole package on Linux'
        )
    # Any command makes the launcher build, with its progress on our stderr.
    environment = {"XWORLD_PYTHON": sys.executable, **os.environ}
    if subprocess.run(
        [launcher, "--help"], stdout=subprocess.DEVNULL, env=environment, check=False
    ).returncode:
        raise ServerError(f"{launcher} could not build the server; its output says why")
    return str(launcher)


def build_pages() -> None:
    """A checkout builds the pages when one is first needed. If it cannot, the server says so."""
    if (script := Path(find_program()).with_name("tools") / "build_pages").exists():
        subprocess.run([script], env={"XWORLD_PYTHON": sys.executable, **os.environ}, check=False)
