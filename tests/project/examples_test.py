"""The docs' examples run: Python's as they stand, and the shell's with little training."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest
from helpers import ROOT, XWORLD, environment, run, without_browser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIXTURES = ROOT / "tests/fixtures"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def examples(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(blocks(page, language))
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


# What the text around a fragment takes for granted, by its library.
GIVEN = {
    "minari": "import minari; xworld.evaluate('throttle', episodes=2, out='runs/planner')",
    "tianshou": "from tianshou.algorithm.algorithm_base import RandomActionPolicy as Policy\n"
    "algorithm = Policy(gym.spaces.Discrete(36))",
    "torch.onnx": "import torch, sb3_contrib; from torch import nn\n"
    "model = sb3_contrib.RecurrentPPO('MlpLstmPolicy', xworld.sb3.VecEnv(2), device='cpu')",
}


@pytest.mark.slow
@pytest.mark.parametrize("code", examples("py"))
def test_a_fragment_for_another_library(code, tmp_path):
    given = [line for library, line in GIVEN.items() if library in code]
    python = environment("research" if "minari" in code else "learners") / "bin/python"
    if "jax" in code:
        python = environment("jax") / "bin/python"
    if "torch.onnx" in code:
        python = sys.executable
    whole = "\n".join(["import gymnasium as gym, xworld", *given, code])
    run(python, "-c", whole, cwd=tmp_path, env=os.environ | {"MINARI_DATASETS_PATH": str(tmp_path)})


# Servers go on in the background, pages are closed after a while, and training is cut short.
STAND_INS = r"""
set -euo pipefail
serve() { read -r _ < <(exec "$XWORLD" "$@"); }
quick_training() {
  local words
  read -ra words <<<"$(sed -E 's/ --(steps|checkpoints) [^ ]+//g; s/--seeds 5/--seeds 2/' <<<"$*")"
  "$XWORLD" "${words[@]}" --steps 50k --checkpoints 1
}
xworld() {
  case " $* " in
    " serve ") serve "$@" --listen "127.0.0.1:$PORT" ;;
    " serve "*) serve "$@" ;;
    " view "*) serve "$@" --listen 127.0.0.1:0 ;;
    " ranking --db ranking.db ") serve "$@" --listen "127.0.0.1:$PORT" ;;
    " train "*) quick_training "$@" ;;
    " play "* | *" --window "*) timeout --foreground --preserve-status 10 "$XWORLD" "$@" ;;
    *) "$XWORLD" "$@" ;;
  esac
}
./xworld() { xworld "$@"; }
python() { "$PYTHON" "$@" --steps 65536; }
tools/python() { python "$@"; }
ssh() { "${@:4}"; }
scp() { cp "$XDG_STATE_HOME/${1#*:.local/state/}" "$2"; }
"""
# These have tests of their own, or run this one.
ELSEWHERE = re.compile("grpcurl|tools/benchmark|tools/test")


def shell_script(page):
    return "".join(code for code in blocks(page, "sh") if not ELSEWHERE.search(code))


@pytest.fixture(scope="module")
def given_files(tmp_path_factory):
    """Those that the pages take for granted."""
    folder = tmp_path_factory.mktemp("given")
    (folder / "runs/ppo").mkdir(parents=True)
    for name in ("policy.xww", "new.xww", "runs/ppo/policy.xww"):
        shutil.copy(ROOT / "agents/trained.xww", folder / name)
    for name in ("FILE", "OTHER", "drive.xwr"):
        shutil.copy(FIXTURES / "scripted.xwr", folder / name)
    for name in ("agents", "python"):
        (folder / name).symlink_to(ROOT / name)
    run(XWORLD, "eval", "--episodes=4", "--out=runs/a", cwd=folder)
    run(XWORLD, "eval", "--agent=random", "--suite=transfer-v0", "--out=runs/sac/0", cwd=folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(shell_script, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands(page, given_files, tmp_path):
    folder = shutil.copytree(given_files, tmp_path / "here", symlinks=True)
    if "--out runs/ppo " in shell_script(page):
        shutil.rmtree(folder / "runs/ppo")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    script = re.sub(r"\b742\d\b", port, shell_script(page))
    script = re.sub(r"\bbig\b", "127.0.0.1", script)
    env = without_browser() | {
        "XWORLD": str(XWORLD),
        "PYTHON": sys.executable,
        "PORT": port,
        "XDG_STATE_HOME": str(tmp_path / "state"),
    }
    command = ["bash", "-xc", STAND_INS + script]
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True) as shell:
        try:
            assert shell.wait(900) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
