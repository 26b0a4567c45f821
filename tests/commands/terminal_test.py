"""Names and paths reach a terminal or a page as text, whatever they hold."""

import json
import re
import shutil

import pytest
from helpers import ROOT, XWORLD, run

import xworld

NAME = "a\x1b[31m\r\x07\x9b\u00e9\U0001f697"
SHOWN = "a\\x1b[31m\\x0d\\x07\\x9b\u00e9\U0001f697"
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
FLAGS = ["--episodes=1", "--set=max_frames=40"]


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "agents/trained.xww", f"{NAME}.xww")
    (tmp_path / f"{NAME}.json").write_text('{"max_frames": 40}')


def test_no_command_prints_a_control_code():
    agent, config = f"--agent={NAME}.xww", f"--config={NAME}.json"
    for words, ok in [
        (["eval", agent, config, "--episodes=1", f"--out={NAME}"], True),
        (["race", f"{agent},random", config, "--races=2"], True),
        (["compare", NAME, NAME], True),
        (["aggregate", NAME], True),
        (["replay", NAME], True),
        (["replay", NAME, f"--png={NAME}.png", "--size=16x16"], True),
        (["replay", f"{NAME}.xwr"], False),
        (["eval", f"--{NAME}"], False),
    ]:
        result = run(XWORLD, *words, ok=ok)
        assert SHOWN in result.stdout + result.stderr, words
        assert not CONTROL.search(result.stdout + result.stderr), words
    printed = run(XWORLD, "eval", agent, *FLAGS, "--json").stdout
    assert json.loads(printed)["agents"][0]["name"] == f"{NAME}.xww"


def test_python_prints_none_either():
    report = xworld.evaluate(f"{NAME}.xww", config=f"{NAME}.json", episodes=1)
    with pytest.raises(xworld.RequestError) as refusal:
        xworld.Report.load(NAME)
    for text in (
        str(report),
        repr(report),
        repr(xworld.aggregate({NAME: report})),
        str(refusal.value),
    ):
        assert SHOWN in text
        assert not CONTROL.search(text)
    assert report.name == f"{NAME}.xww"


def test_pages_are_ascii_so_that_no_charset_can_spoil_them(tmp_path):
    run(XWORLD, "eval", f"--agent={NAME}.xww", *FLAGS, "--out=run")
    shutil.copy(next(tmp_path.rglob("*.xwr")), f"{NAME}.xwr")
    run(XWORLD, "replay", f"{NAME}.xwr", "--html=page.html")
    assert "&#233;&#128663;" in (tmp_path / "run/report.html").read_text("ascii")
    assert "\\u00e9\\ud83d\\ude97" in (tmp_path / "page.html").read_text("ascii")
