"""The stored files of training, scenarios, costs, opponents and identities, in fixtures/0.3/."""

import json
import pickle
import shutil

import numpy as np
import pytest
from fixtures_0_2_test import assert_holds, rows
from helpers import ROOT, THROTTLE, XWORLD, fetch, run, running_server

import xworld

FIXTURES = ROOT / "tests/fixtures/0.3"
TRAIN = [XWORLD, "train", "--config=world.json", "--checkpoints=1", "--resume", "--json"]
TRAIN += ["--set=learner.hidden=4", "--set=learner.num_envs=64"]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FIXTURES, tmp_path / "copy")


def test_every_replay_verifies():
    verdicts = json.loads(run(XWORLD, "replay", FIXTURES, "--json").stdout)
    assert [each["verified"] for each in verdicts["replays"]] == [True] * 7


def test_a_finished_training_is_shown_and_gains_a_seed(copy):
    with running_server(copy / "trained", kind="view") as view:
        assert len(fetch(view, "/api/episodes")[1]["episodes"]) == 4
    runs = json.loads(run(*TRAIN, "--steps=4k", "--seeds=3", "--out=trained", cwd=copy).stdout)
    assert [each["seed"] for each in runs["runs"]] == [0, 1, 2]
    assert (copy / "trained/seed-0/policy.xww").read_bytes() == (copy / "agent.xww").read_bytes()


def test_a_killed_training_goes_on_from_its_state(copy):
    flags = "--steps=1M --opponents=self --set=learner.cost_limit=50 --out=half-trained"
    run(*TRAIN, *flags.split(), cwd=copy)
    stored, whole = (rows(each / "half-trained/progress.csv") for each in (FIXTURES, copy))
    # The seconds show that these rows were not trained again.
    assert [row["seconds"] for row in whole[: len(stored)]] == [row["seconds"] for row in stored]
    assert int(whole[-1]["steps"]) >= 1_000_000


def test_scenarios_resume_to_the_same_table(copy):
    shutil.rmtree(copy / "scenarios/wet")
    flags = "--agent=agent.xww --scenario=gap.textproto --scenario=wet.json --episodes=3"
    flags += " --temperature=1 --replays=worst:1 --set=cost.steer=1 --out=scenarios --resume"
    run(XWORLD, "eval", *flags.split(), cwd=copy)
    for name in ("scenarios.csv", "wet/episodes.csv"):
        assert_holds(copy / "scenarios" / name, FIXTURES / "scenarios" / name)


def test_an_interrupted_run_without_replays_keeps_its_episodes(copy):
    assert "it has 24 of 40" in run(XWORLD, "replay", copy / "half-played").stdout

    def throttle(seen):
        return np.full(len(seen), THROTTLE)

    plan = {"config": {"max_frames": 80}, "episodes": 40, "replays": "none"}
    resumed = xworld.evaluate(throttle, out=copy / "half-played", resume=True, **plan)
    assert np.array_equal(resumed.scores, xworld.evaluate("throttle", **plan).scores)


def test_an_identitys_token_still_opens_its_server(copy):
    with running_server("--identity", copy / "identity") as server:
        run(XWORLD, "status", "--address", server.address, "--token-file", copy / "identity/token")
    for file in (FIXTURES / "identity").iterdir():
        assert (copy / "identity" / file.name).read_bytes() == file.read_bytes()


def test_a_checkpoint_and_a_pickle_with_opponents_go_on_as_they_did(make):
    stored = pickle.loads((FIXTURES / "objects.pickle").read_bytes())
    config = [FIXTURES / "world.json", {"observation": "objects"}]
    loaded = make(2, config, opponents=["throttle", "throttle"], info_keys=["terms", "cost"])
    loaded.load_checkpoint(FIXTURES / "opponents.xwb")
    unpickled = pickle.loads(stored["envs"])
    seen, _, _, _, info = stored["after_ten_steps"]
    for envs in (loaded, unpickled):
        last = [envs.step([THROTTLE] * 2) for _ in range(10)][-1]
        assert np.array_equal(last[0]["objects"], seen["objects"])
        assert np.array_equal(last[4]["terms"], info["terms"])
    unpickled.close()


def test_pickled_results_are_whole():
    stored = pickle.loads((FIXTURES / "objects.pickle").read_bytes())
    assert list(stored["reports"]) == stored["aggregate"].tasks == ["gap", "wet"]
    assert (stored["aggregate"].metric, len(stored["aggregate"].methods["small"].values)) == (
        "near",
        2,
    )
    assert np.array_equal(stored["replay"].transitions().terms, stored["transitions"].terms)
    assert [each.curve["steps"][-1] for each in stored["trained"]] == [2048, 2048]
    assert xworld.evaluate(stored["trained"][1].agent, episodes=1).scores.shape == (1,)
