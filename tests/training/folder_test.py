"""The folder that `xworld train` writes: its files, its readers, and resuming it."""

import csv
import json
import re
import shutil
import signal
import subprocess
import urllib.parse

import pytest
from helpers import XWORLD, fetch, run, running_server, wait_until
from relay import Relay
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import xworld

QUICK = ["--steps=60k", "--set=max_frames=400"]


def train(*flags, **kwargs):
    return json.loads(run(XWORLD, "train", "--json", *flags, **kwargs).stdout)["runs"]


def curve_of(folder):
    with (folder / "progress.csv").open() as file:
        return list(csv.DictReader(file))


def events_of(folder, tag):
    events = EventAccumulator(str(folder / "events"), {"scalars": 0}, purge_orphaned_data=False)
    return [(each.step, each.value) for each in events.Reload().Scalars(tag)]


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


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_to_the_same_bytes_and_repeats_no_step(tmp_path, how):
    world = "--scenario=all" if how == signal.SIGINT else "--opponents=self,scripted"
    flags = ["--steps=400k", "--mix=varied", "--set=max_frames=900", "--checkpoints=20", world]
    flags += ["--set=learner.num_envs=512", "--set=cost.steer=1", "--set=learner.cost_limit=3"]
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    train(*flags, "--out", whole)
    # The line passes the first few states and no more, so the kill comes early on any machine.
    with running_server() as server, Relay(server.address, capacity=6 << 20) as relay:
        command = [XWORLD, "train", *flags, "--out", cut, "--address", relay.address]
        with subprocess.Popen(command) as client:
            wait_until((cut / "resume.xwt").exists)
            client.send_signal(how)
    assert not (cut / "policy.xww").exists()
    assert "not finished" in run(XWORLD, "aggregate", cut, ok=False).stderr
    # A kill can leave events that are newer than the state.
    shutil.copy(max(whole.glob("events/*")), cut / "events/events.out.tfevents.00099")

    train(*flags, "--out", cut, "--resume")
    assert (cut / "policy.xww").read_bytes() == (whole / "policy.xww").read_bytes()
    assert [row | {"seconds": 0} for row in curve_of(cut)] == [
        row | {"seconds": 0} for row in curve_of(whole)
    ]
    assert events_of(cut, "entropy") == events_of(whole, "entropy")


def test_resuming_refuses_another_run_and_a_damaged_state(tmp_path):
    out = ["--out", tmp_path / "run"]
    first = train(*QUICK, *out)
    assert train(*QUICK, *out, "--resume") == first
    assert "not empty" in run(XWORLD, "train", *QUICK, *out, ok=False).stderr
    other = run(XWORLD, "train", *QUICK, *out, "--resume", "--set=learner.clip=0.5", ok=False)
    assert "learner.clip is 0.2 in training.json, but 0.5 in this one" in other.stderr
    state = tmp_path / "run/resume.xwt"
    state.write_bytes(state.read_bytes()[:-9])
    damaged = run(XWORLD, "train", *QUICK, *out, "--resume", ok=False)
    assert "resume.xwt: the file is truncated" in damaged.stderr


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
