"""The folder that `xworld train` writes: its files and their readers."""

import json
import re
import urllib.parse

import pytest
from helpers import XWORLD, fetch, run, running_server
from training_files import QUICK, curve_of, events_of, train

import xworld


def test_a_run_without_flags_for_its_folder_gets_one_with_all_its_files(tmp_path):
    (first,) = train(*QUICK, "--seed=3", cwd=tmp_path)
    assert (first["seed"], first["policy"]) == (3, "runs/train-1/policy.xww")
    assert 60_000 <= first["steps"] < 70_000
    assert "runs/train-2/report.html" in run(XWORLD, "train", *QUICK, cwd=tmp_path).stdout

    folder = tmp_path / "runs/train-1"
    checkpoints = sorted(folder.glob("checkpoints/*/policy.xww"))
    assert [int(path.parent.name) for path in checkpoints] == [
        each["steps"] for each in first["checkpoints"]
    ]
    assert checkpoints[-1].read_bytes() == (folder / "policy.xww").read_bytes()
    assert "5 of 5 replays verified" in run(XWORLD, "replay", folder).stdout
    page = (folder / "report.html").read_text()
    assert (page.count("<svg"), page.count("<img"), page.count("Driving after")) == (4, 12, 3)
    rows = [(int(row["steps"]), pytest.approx(float(row["entropy"]))) for row in curve_of(folder)]
    assert events_of(folder, "entropy") == rows
    with running_server(folder, kind="view") as view:
        assert len(fetch(view, "/api/episodes")[1]["episodes"]) == 5


def test_aggregate_takes_a_sweeps_points_as_methods_and_the_sweep_can_gain_seeds(tmp_path):
    out = tmp_path / "grid"
    flags = ["--steps=8k", "--checkpoints=1", "--suite=standard-v0", "--out", out]
    flags += ["--sweep=learner.optimizer=muon,adam", "--set=learner.hidden=8"]
    train(*flags, "--seeds=1")
    runs = train(*flags, "--seeds=2", "--resume")
    assert (
        "lacks the run in" in run(XWORLD, "train", *flags, "--seeds=1", "--resume", ok=False).stderr
    )
    assert runs[3]["policy"] == str(out / "learner.optimizer=adam/seed-1/policy.xww")
    suite = xworld.evaluate(runs[3]["policy"], suite="standard-v0")
    assert {each["task"]: each["mean"] for each in runs[3]["checkpoints"][-1]["scores"]} == {
        name: report.summary.score.mean for name, report in suite.items()
    }

    methods = json.loads(run(XWORLD, "aggregate", out, "--json").stdout)["methods"]
    assert [(each["name"], each["runs"]) for each in methods] == [
        ("grid learner.optimizer=muon", 2),
        ("grid learner.optimizer=adam", 2),
    ]
    assert "is a sweep" in run(XWORLD, "aggregate", tmp_path, ok=False).stderr
    (out / "learner.optimizer=adam/seed-1/report.html").unlink()
    assert "seed-1 is not finished" in run(XWORLD, "aggregate", out, ok=False).stderr


def test_names_stay_text_in_the_report(tmp_path):
    config = tmp_path / "<b>\x1b[2J.json"
    config.write_text('\ufeff{"max_frames": 100}\r\n')
    printed = run(
        XWORLD, "train", "--steps=1", "--config", config, "--out", tmp_path / "run"
    ).stdout
    assert "\x1b" not in printed
    assert "<b>" not in (tmp_path / "run/report.html").read_text()


def test_a_sweep_of_cost_limits_is_summed_up_with_its_costs(tmp_path):
    flags = ["--steps=4k", "--set=max_frames=40", "--set=cost.time=1", "--out", tmp_path / "runs"]
    printed = run(XWORLD, "train", *flags, "--config=normal", "--sweep=learner.cost_limit=none,5")
    assert printed.stdout.count(", cost 40") == 2
    page = (tmp_path / "runs/report.html").read_text()
    assert "Cost of the best actions" in page
    assert "Score at the checkpoints" in page
    links = re.findall('href="(.*?)"', page)
    assert [(tmp_path / "runs" / urllib.parse.unquote(each)).exists() for each in links] == [
        True
    ] * 2
