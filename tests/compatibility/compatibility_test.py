"""The two promises of docs/compatibility.md: documented programs run, and stored files open.

Files are only ever added to fixtures/. The replays there are checked in replay_command_test.py.
"""

import csv
import json
import pickle
import re
import shutil

import pytest
from helpers import ROOT, XWORLD, evaluate, run
from interface import interface

import xworld

FIXTURES = ROOT / "tests/fixtures"
RUN = FIXTURES / "run"


def test_the_interface_is_as_recorded():
    recorded = set((ROOT / "tests/interface.txt").read_text().splitlines())
    current = set(interface())
    lost = recorded - current
    stored = {line for line in lost if line.startswith("stored ")}
    assert stored == set(), "users' files hold these: keep them, or test a migration"
    assert lost == set(), "programs use these: keep them, or give the step in CHANGELOG.md"
    assert current - recorded == set(), "add these to tests/interface.txt, or make them private"


@pytest.mark.parametrize("name", ["config.json", "config.textproto"])
def test_a_stored_config_means_what_it_did(name):
    stored = json.loads((RUN / "report.json").read_text())
    report = evaluate("--config", FIXTURES / name, "--agent=throttle", "--episodes=1")
    # Later releases may add keys.
    assert report["config"].pop("reward").items() >= stored["config"].pop("reward").items()
    assert report["config"].items() >= stored["config"].items()
    with xworld.Env(FIXTURES / name) as env:
        assert env.batch_spec.config == xworld.Report.load(RUN, agent="throttle").config


def test_stored_weights_drive_as_they_did():
    weights, config = FIXTURES / "policy.xww", FIXTURES / "config.json"
    report = evaluate("--agent", weights, "--config", config, "--episodes=3", "--seed=7")
    stored = xworld.Report.load(RUN, agent="policy.xww")
    assert report["agents"][0]["score"]["mean"] == stored.summary.score.mean > 500


def test_a_stored_run_is_read_compared_and_replayed():
    report = xworld.Report.load(RUN, agent="throttle")
    with (RUN / "episodes.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["agent"] == "throttle"]
    assert [float(row["score"]) for row in rows] == report.scores.tolist()
    assert [int(row["episode_seed"]) for row in rows] == report.episode_seeds.tolist()
    compared = json.loads(run(XWORLD, "compare", RUN, RUN, "--json").stdout)["comparisons"]
    assert [each["difference"] == 0 for each in compared] == [True, False, False, True]
    printed = run(XWORLD, "replay", RUN).stdout
    assert "6 of 6 replays verified" in printed
    assert "agree with the replays" in printed


def test_a_stored_run_that_was_interrupted_resumes_to_the_same_table(tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    for name in ("report.json", "episodes.csv", "replays/throttle/000001.xwr"):
        (tmp_path / "run" / name).unlink()
    flags = "--agent=throttle,policy.xww --config=config.json --episodes=3 --seed=7 --out=run"
    evaluate(*flags.split(), "--resume", cwd=tmp_path)
    with (tmp_path / "run/episodes.csv").open() as new, (RUN / "episodes.csv").open() as old:
        for row, stored in zip(csv.DictReader(new), csv.DictReader(old), strict=True):
            assert row.items() >= stored.items()


def test_a_pickled_state_names_only_the_public_module():
    state = xworld.GameState.FromString((FIXTURES / "snapshot.binpb").read_bytes())
    for value in (state, state.config.camera, xworld.Ending.HOLE):
        assert b"xworld._" not in pickle.dumps(value)
        assert pickle.loads(pickle.dumps(value)) == value


def test_a_state_from_a_newer_release_is_refused():
    newer = (FIXTURES / "snapshot.binpb").read_bytes() + b"\xf8\x07\x01"  # Field 127.
    with xworld.Env() as env, pytest.raises(xworld.RequestError, match="127 is unknown"):
        env.set_state(xworld.GameState.FromString(newer))


def test_stored_pickles_load_and_new_ones_name_only_modules_that_stay():
    stored = pickle.loads((FIXTURES / "objects.pickle").read_bytes())
    assert stored.pop("callables") == [
        getattr(xworld, name)
        for name in ("Env", "VectorEnv", "compare", "evaluate", "save_weights", "seeds")
    ]
    compared = xworld.compare(stored["report"], stored["report"])
    assert (compared.agent, compared.difference) == ("throttle", stored["comparison"].difference)
    assert "throttle" in repr(stored["comparison"])
    assert stored["replay"].state(-1).score == stored["replay"].score > 0
    assert stored["replay"].totals.time == stored["replay"].state(-1).frame
    assert stored["recording"].saved == 1
    again = pickle.dumps(
        [stored, [getattr(xworld, name) for name in xworld.__all__ if name != "ConfigLike"]],
        protocol=0,
    )
    assert set(re.findall(rb"c(xworld\S*)\n", again)) == {
        b"xworld",
        b"xworld._endpoint",
        b"xworld._messages",
    }
