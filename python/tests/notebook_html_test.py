"""What results give a notebook. tests/web/notebook_test.py has them in JupyterLab."""

import base64
import pickle
import re
import shutil
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from helpers import ROOT, environment, run, running_server

import xworld
from xworld import _messages as pb
from xworld._client import analysis
from xworld._endpoint import ServerOptions

SAMPLE = ROOT / "tests/fixtures/scripted.xwr"
HOSTILE = '<i onclick="x">&amp;é'


class Cell(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text, self.plots, self.page = [], "", [], None
        self.feed(shown._repr_html_())
        assert "i" not in self.tags

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.page = dict(attributes).get("data-page", self.page)
        kind, _, data = dict(attributes).get("src", "data:,").partition(",")
        assert kind.startswith("data:")
        if "svg" in kind:
            self.plots.append(ElementTree.fromstring(base64.b64decode(data)).get("aria-label"))

    def handle_data(self, data):
        self.text += data


def assert_has_what_it_prints(shown):
    cell = Cell(shown)
    assert [word for word in str(shown).split() if word not in cell.text] == []
    assert "script" not in cell.tags
    assert HOSTILE in cell.text
    return cell


def test_a_report_a_tournament_and_an_aggregate_show_their_tables_and_plots(tmp_path):
    report = xworld.evaluate("scripted", name=HOSTILE, episodes=8, out=tmp_path)
    for each in (report, xworld.Report.load(tmp_path), pickle.loads(pickle.dumps(report))):
        plots = assert_has_what_it_prints(each).plots
        assert plots == ["Episodes that got so far", "How episodes ended"]
    assert assert_has_what_it_prints(xworld.aggregate({HOSTILE: report})).plots
    tournament = xworld.race({HOSTILE: "scripted", "other": "random"}, races=4)
    assert "Places" in assert_has_what_it_prints(tournament).plots


def test_several_reports_show_side_by_side():
    suite = xworld.evaluate("throttle", name=HOSTILE, suite="standard-v0")
    cell = Cell(pickle.loads(pickle.dumps(suite)))
    assert f"{HOSTILE} on standard-v0" in cell.text
    assert len(cell.plots) == 2
    for name, report in suite.items():
        assert f"{name}{report.summary.score.mean:,.0f} [" in cell.text
    sweep = xworld.evaluate("throttle", episodes=2, sweep={"rivals": [1, 2]})
    assert Cell(sweep).plots == ["Score against rivals"]
    assert Cell(sweep["rivals=1"]).plots
    many = xworld.evaluate("throttle", episodes=1, starts=[xworld.GameState()] * 33)
    assert "33 scenarios" in Cell(many).text
    one = Cell(next(iter(many.values())))
    assert (one.tags.count("table"), one.plots) == (3, [])


def test_training_runs_show_their_curves():
    runs = xworld.train(steps="50k", seed=3, seeds=2, checkpoints=1)
    assert "2 runs of" in Cell(runs).text
    assert "Reward in training" in Cell(runs).plots
    for each in runs:
        assert f"Seed {each.seed}:" in Cell(each).text
        assert Cell(each).plots[:2] == ["Score at the checkpoints", "Reward in training"]


def test_a_result_without_html_shows_as_text():
    report = xworld.evaluate("throttle", episodes=1)
    del report._html  # A pickle of an earlier release has none.
    assert report._repr_html_() is None


@pytest.mark.parametrize("remote", [False, True])
def test_a_replay_brings_its_page_and_its_pictures(tmp_path, address, remote):
    run(ROOT / "tools/build_pages")
    path = shutil.copy(SAMPLE, tmp_path / f"{HOSTILE}.xwr")
    run(ROOT / "xworld", "replay", path, "--html", tmp_path / "page.html")
    replay = xworld.Replay(path, address=address if remote else None)
    cell = Cell(replay)
    assert f"{HOSTILE}.xwr scored {replay.score:,.0f}" in cell.text
    assert cell.tags.count("img") == 4
    # Its policy allows the script by its hash, so no byte of that may change on the way.
    script = re.compile(r'(?s)<script type="module">.*')
    assert script.findall(cell.page) == script.findall((tmp_path / "page.html").read_text())


def test_a_server_without_pages_gives_the_pictures_and_says_why(tmp_path):
    program = shutil.copy(ROOT / ".build/xworld", tmp_path)
    with running_server(program=program) as server:
        cell = Cell(xworld.Replay(SAMPLE, address=server.address))
    assert (cell.tags.count("img"), cell.page) == (4, None)
    assert "tools/build_pages" in cell.text


def test_what_is_no_replay_is_refused(address):
    with pytest.raises(xworld.RequestError, match="replay"):
        analysis.call(ServerOptions(address), pb.Request(show_replay={"file": b"nothing"}))


def test_without_pandas_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"xworld\[pandas\]"):
        xworld.evaluate("throttle", episodes=1).to_pandas()


FRAMES = """
import pandas as pd, xworld

def check(frame, path):
    stored = pd.read_csv(path, float_precision="round_trip")
    assert list(frame) == list(stored)
    if "episode_seed" in frame:
        assert frame.episode_seed.tolist() == stored.episode_seed.tolist()
    stored = stored.replace("'=1", "=1")  # The file guards against spreadsheets.
    pd.testing.assert_frame_equal(frame, stored, check_dtype=False, rtol=1e-7)

late = {"max_frames": 900, "physics": {"action_delay": [0, 1]}}
report = xworld.evaluate("scripted", name="=1", config=["storm", late], episodes=64, out="one")
frame = report.to_pandas()
check(frame, "one/episodes.csv")
assert frame.episode_seed.dtype == "uint64" and set(frame.action_delay) == {0, 1}
assert frame.last_contact.isna().any() and frame.last_contact.notna().any()

agents = {"=1": "scripted", "b": "random", "c": "throttle"}
check(xworld.race(agents, players=2, races=6, out="race").to_pandas(), "race/races.csv")

def sweep(seed, **more):
    return xworld.evaluate("throttle", episodes=3, sweep={"rivals": [1, 2]}, seed=seed, **more)

frame = sweep(0, out="sweep").to_pandas()
assert frame.run.tolist() == ["rivals=1"] * 3 + ["rivals=2"] * 3
second = frame[frame.rivals == "2"].drop(columns=["run", "rivals"]).reset_index(drop=True)
check(second, "sweep/rivals=2/episodes.csv")

def method(*agents, **more):
    return [xworld.evaluate(a, episodes=3, sweep={"rivals": [1, 2]}, **more) for a in agents]

methods = {"=1": method("throttle", "scripted", trained_steps=5), "b": method("random")}
check(xworld.aggregate(methods, out="all").to_pandas(), "all/scores.csv")

runs = xworld.train(steps="50k", seeds=2, sweep={"learner.entropy": [0.02]}, checkpoints=1, out="t")
frame = runs.to_pandas()
assert set(frame["learner.entropy"]) == {"0.02"}
second = frame[frame.seed == 1].drop(columns=["seed", "learner.entropy"]).reset_index(drop=True)
assert second.equals(runs[1].to_pandas())
stored = pd.read_csv(runs[1].policy.with_name("progress.csv"))
pd.testing.assert_frame_equal(second[list(stored)], stored, check_dtype=False, rtol=1e-4)
"""


@pytest.mark.slow
def test_data_frames_hold_what_the_csv_files_do(tmp_path):
    run(environment("notebooks") / "bin/python", "-c", FRAMES, cwd=tmp_path, timeout=300)
