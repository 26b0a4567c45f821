"""The stored files of races, other physics, sweeps and rankings, in fixtures/0.2/."""

import csv
import json
import pickle
import re
import shutil

import numpy as np
import pytest
from helpers import ROOT, XWORLD, evaluate, fetch, run, running_server, wait_until

import xworld

FIXTURES = ROOT / "tests/fixtures/0.2"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FIXTURES, tmp_path / "copy")


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def assert_holds(new, stored):
    """Later releases may add columns."""
    for row, stored_row in zip(rows(new), rows(stored), strict=True):
        assert row.items() >= stored_row.items()


def test_every_replay_verifies_and_every_run_agrees_with_its_own():
    verdicts = json.loads(run(XWORLD, "replay", FIXTURES, "--json").stdout)
    assert [each["verified"] for each in verdicts["replays"]] == [True] * 9
    assert ["agree" in each["finding"] for each in verdicts["runs"]] == [True] * 3


def test_a_races_snapshot_and_checkpoint_go_on_as_they_did(make):
    replay = xworld.Replay(FIXTURES / "race.xwr")
    snapshot = xworld.GameState.FromString((FIXTURES / "race.binpb").read_bytes())
    envs = make(2, FIXTURES / "race.json", xworld.RaceEnv)
    envs.load_checkpoint(FIXTURES / "race.xwb")
    envs.set_state({1: snapshot})
    for actions in replay.actions:
        envs.step([actions, actions])
    assert envs.get_state() == [replay.state(-1)] * 2


def test_a_tournament_resumes_to_the_same_table(copy):
    for name in ("report.json", "races.csv", "replays/000001.xwr"):
        (copy / "cup" / name).unlink()
    flags = "--agent=throttle,driver.onnx --config=world.json --races=4 --out=cup --resume"
    run(XWORLD, "race", *flags.split(), cwd=copy)
    assert_holds(copy / "cup/races.csv", FIXTURES / "cup/races.csv")


def test_a_sweep_resumes_to_the_same_table(copy):
    shutil.rmtree(copy / "sweep/physics.grip=2")
    (copy / "sweep/sweep.csv").unlink()
    flags = "--agent=driver.onnx --config=world.json --episodes=2 --sweep=physics.grip=0.5,2"
    evaluate(*flags.split(), "--trained-steps=1000", "--out=sweep", "--resume", cwd=copy)
    for name in ("sweep.csv", "physics.grip=2/episodes.csv"):
        assert_holds(copy / "sweep" / name, FIXTURES / "sweep" / name)


def test_a_ranking_keeps_its_boards_and_its_seeds(copy):
    with running_server("--db", copy / "ranking.db", kind="ranking") as server:
        (driver,) = fetch(server, "/api/boards/drivers/normal")[1]["entries"]
        replay = ROOT / "tests/fixtures/scripted.xwr"
        assert fetch(server, f"/api/submissions/{driver['id']}/replay")[1] == replay.read_bytes()
        assert (driver["name"], driver["last_frame"]) == ("a driver", 18000)
        assert driver["score"] == xworld.Replay(replay).score

        (agent,) = fetch(server, "/api/boards/agents")[1]["entries"]
        run(XWORLD, "ranking", "--db", copy / "ranking.db", "--remove", agent["id"])
        run(XWORLD, "submit", FIXTURES / "agent.xww", "--to", server.address, "--name=again")
        wait_until(lambda: fetch(server, "/api/boards/agents")[1]["entries"])
        (again,) = fetch(server, "/api/boards/agents")[1]["entries"]
        assert (again["id"], again["score"]) == (3, agent["score"])


def test_pickles_load_and_name_only_modules_that_stay():
    stored = pickle.loads((FIXTURES / "objects.pickle").read_bytes())
    assert stored["tournament"].agents["throttle"].races == len(stored["tournament"].records) == 2
    again = xworld.aggregate({"onnx": FIXTURES / "sweep"}).methods["onnx"]
    assert (again.iqm, again.trained_steps) == (stored["aggregate"].methods["onnx"].iqm, 1000)
    assert stored["aggregate"].metric == "score"
    assert set(re.findall(rb"c(xworld\S*)\n", pickle.dumps(stored, protocol=0))) <= {
        b"xworld",
        b"xworld._endpoint",
        b"xworld._messages",
    }
    # Each rollout was taken from its env, just after that was pickled.
    for envs, expected in stored["envs"]:
        rollout = envs.rollout("throttle", len(expected.actions))
        assert np.array_equal(rollout.observations, expected.observations)
        assert envs.term_names[0] == "progress"
        envs.close()
