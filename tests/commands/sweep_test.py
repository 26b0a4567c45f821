"""--set and --sweep, from the command and from Python."""

import csv
import json
import shutil
from xml.etree import ElementTree as ET

import pytest
from helpers import XWORLD, evaluate, run

import xworld

FLAGS = ["--agent=scripted", "--episodes=16", "--set=max_frames=600"]
SWEEP = ["--sweep=physics.grip=0.1,[0.5, 1]", "--sweep", "weather=clear,rain"]
POINTS = [
    f"physics.grip={grip},weather={sky}" for grip in ("0.1", "[0.5,1]") for sky in ("clear", "rain")
]


def means(result):
    return [report["agents"][0]["score"]["mean"] for report in result["reports"]]


def test_settings_go_on_top_of_the_config():
    config = evaluate(
        *FLAGS, "--config=varied", "--set", "physics.grip=0.5", "--set=physics.wind=0"
    )["config"]
    assert (config["max_frames"], config["physics"]["grip"]) == (600, [0.5])
    assert (config["physics"]["power"], config["physics"].get("wind", [])) == ([0.75, 1.25], [])


def test_a_sweep_plays_every_combination_and_resumes(tmp_path):
    out = tmp_path / "grid"
    first = evaluate(*FLAGS, *SWEEP, "--out", out)
    assert sorted(path.name for path in out.iterdir() if path.is_dir()) == POINTS
    alone = evaluate(*FLAGS, "--set=physics.grip=0.1", "--set=weather=rain")
    assert means(first)[1] == alone["agents"][0]["score"]["mean"] != means(first)[0]
    rows = list(csv.DictReader((out / "sweep.csv").read_text().splitlines()))
    assert [float(row["mean"]) for row in rows] == means(first)
    for number, key in enumerate(["physics.grip", "weather"], 1):
        assert key in list(ET.parse(out / f"sweep-{number}.svg").getroot().itertext())
    assert (out / "report.html").read_text().count("<svg") == 2

    assert "not empty" in run(XWORLD, "eval", *FLAGS, *SWEEP, "--out", out, ok=False).stderr
    kept = (out / POINTS[1] / "report.json").stat().st_mtime_ns
    shutil.rmtree(out / POINTS[0])
    (out / POINTS[2] / "report.json").unlink()
    assert means(evaluate(*FLAGS, *SWEEP, "--out", out, "--resume")) == means(first)
    assert (out / POINTS[1] / "report.json").stat().st_mtime_ns == kept
    run(XWORLD, "replay", out)


def test_python_sweeps_alike(tmp_path):
    sweep = {"physics.grip": [0.1, (0.5, 1)], "weather": ["clear", "rain"]}
    arguments = {"episodes": 16, "config": {"max_frames": 600}, "sweep": sweep, "out": tmp_path}
    for resume in (False, True):
        reports = xworld.evaluate("scripted", resume=resume, **arguments)
        assert list(reports) == POINTS
        assert [each.summary.score.mean for each in reports.values()] == means(
            evaluate(*FLAGS, *SWEEP)
        )
    assert (tmp_path / "report.html").read_text().count("<svg") == 2
    with pytest.raises(xworld.RequestError, match="a list of values"):
        xworld.evaluate("scripted", sweep={"rivals": 3})


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set=physics.grip=3"], "physics.grip must be between 0.05 and 2, but is 3"),
        (["--set=physics.grip=[1,0.5]"], "physics.grip must be [low, high]"),
        (["--sweep=physics.grip=1,3"], "physics.grip must be between"),
        (["--sweep=physics.grip"], "a sweep is KEY=VALUE,VALUE"),
        (["--sweep=weather=rain,../x"], "weather must be one of"),
        (["--sweep=rivals=1,1.0"], "one config twice: as rivals=1 and as rivals=1.0"),
        (["--sweep=rivals=1,2", "--sweep=rivals=3"], "one config twice"),
        (
            [
                f"--sweep={key}={','.join(map(str, range(1, 41)))}"
                for key in ("shake", "max_frames")
            ],
            "more than 1000 points",
        ),
        (["--sweep=frame_skip=4,2", "--agent=trained"], "frame_skip"),
        (["--sweep=rivals=1,2", "--suite=standard-v0"], "cannot be swept"),
        (["--set=physics.grip=0.5", "--suite=transfer-v0"], "physics"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_played(tmp_path, flags, cause):
    assert cause in run(XWORLD, "eval", *flags, "--out", tmp_path / "out", ok=False).stderr
    assert not (tmp_path / "out").exists()


def test_the_transfer_suite(tmp_path):
    result = evaluate(
        "--agent=throttle", "--suite=transfer-v0", "--trained-steps=10000000", "--out", tmp_path
    )
    worlds = {
        report["config_name"]: {
            key: values for key, values in report["config"]["physics"].items() if values
        }
        for report in result["reports"]
    }
    assert worlds == {
        "ice": {"grip": [0.1]},
        "heavy": {"gravity": [3]},
        "narrow": {"road_width": [0.625]},
        "gale": {"wind": [0.04]},
        "lag": {"action_delay": [4]},
        "turbo": {"power": [2]},
    }
    assert {
        (each["seed"], each["agents"][0]["episodes"], each["trained_steps"])
        for each in result["reports"]
    } == {("2001", 1024, "10000000")}
    shutil.rmtree(tmp_path / "gale")
    assert "it lacks gale" in run(XWORLD, "replay", tmp_path).stdout


def test_the_config_that_a_report_shows_can_be_given_again(tmp_path):
    flags = ["--agent=throttle", "--episodes=2"]
    report = evaluate(*flags, "--config=ice")
    (tmp_path / "again.json").write_text(json.dumps(report["config"]))
    assert evaluate(*flags, "--config", tmp_path / "again.json")["config"] == report["config"]
