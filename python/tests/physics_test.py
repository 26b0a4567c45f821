"""Physics through everything that holds or shows a game."""

import copy
import csv

import gymnasium as gym
import numpy as np
import pytest
from helpers import THROTTLE, XWORLD, assert_same, run

import xworld

WILD = ["varied", {"physics": {"action_delay": [0, 16]}}]


def drawn(envs):
    return [state.config.physics for state in envs.unwrapped.get_state()]


def drive(envs, steps=30):
    actions = np.random.default_rng(0).choice([6, 7, 8, 25], size=(steps, envs.num_envs))
    return [envs.step(step)[:4] for step in actions]


def test_each_episode_draws_from_its_seed_and_disturbs_no_other_draw(make):
    envs = gym.make_vec("XWorldVaried-v0", 3)
    envs.reset(seed=[1, 2, 1])
    first, second, again = drawn(envs)
    assert first == again != second
    assert 0.5 <= first.gravity[0] == first.gravity[-1] <= 1.5
    usual = make(3)
    usual.reset(seed=[1, 2, 1])
    cruise = [[car.cruise for car in each.unwrapped.get_state()[0].cars] for each in (envs, usual)]
    assert cruise[0] == cruise[1]
    envs.reset()
    assert drawn(envs)[0] != first
    envs.close()


def test_snapshots_forks_and_checkpoints_go_on_alike(make):
    envs = make(20, [*WILD, {"max_frames": 150}])
    envs.reset(seed=0)
    drive(envs, 7)
    twin, elsewhere = copy.deepcopy(envs), make(20, "ice")
    elsewhere.set_state(envs.get_state())
    expected = drive(envs, 60)
    assert_same(drive(twin, 60), expected)  # Into the next episodes, which draw again.
    assert_same(drive(elsewhere, 10), expected[:10])
    twin.close()
    envs.fork(3, [4], redraw=True)
    assert drawn(envs)[4] == drawn(envs)[3] != drawn(envs)[5]


def test_a_snapshot_of_the_usual_world_stays_usual_and_a_written_state_draws(make):
    usual, envs = make(1), make(2, "varied")
    usual.reset(seed=0)
    envs.set_state([usual.get_state()[0], xworld.GameState(cars=[{}], episode_seed=5)])
    states = drawn(envs)
    envs.reset(seed=5)
    assert states == [xworld.Config.Physics(), drawn(envs)[0]]


def test_configure_changes_some_games_physics(make):
    envs = make(3, "varied")
    envs.configure({"physics": {"grip": 2}}, games=[0])
    envs.configure("normal", games=[1])
    envs.reset(seed=[7, 7, 7])
    changed, usual, untouched = drawn(envs)
    assert (changed.grip, changed.gravity) == ([2], untouched.gravity)
    assert usual == xworld.Config.Physics()


@pytest.mark.parametrize("renderer", ["cpu", "gl"])
def test_both_renderers_show_the_roads_width(make, renderer):
    camera = {"view": "top", "channels": "segmentation", "renderer": renderer}
    envs = make(
        2, ["practice", {"observation": "pixels", "camera": camera}], render_mode="rgb_array"
    )
    envs.configure({"physics": {"road_width": 0.5}}, games=[1])
    rows = envs.reset(seed=0)[0][:, 8, :, 0]
    widths = (rows == rows[0, 32]).sum(axis=1)
    assert widths[1] == pytest.approx(widths[0] / 2, abs=1.5)
    assert not np.array_equal(*envs.render_games([0, 1]))


def test_a_run_shows_what_each_episode_drew_and_verifies(tmp_path):
    report = xworld.evaluate(
        "scripted", config=[*WILD, {"max_frames": 400}], episodes=20, out=tmp_path
    )
    rows = list(csv.DictReader((tmp_path / "episodes.csv").read_text().splitlines()))
    record = report.summary.records[5]
    replay = xworld.Replay(tmp_path / "replays/scripted/000005.xwr")
    assert np.float32(rows[5]["grip"]) == record.physics.grip == replay.config.physics.grip[0]
    assert len({row["action_delay"] for row in rows}) > 5
    assert replay.transitions().rewards.sum() == pytest.approx(record.score / 100)
    assert "agree with the replays" in run(XWORLD, "replay", tmp_path).stdout


def test_a_recording_that_starts_with_pending_controls_verifies(make, tmp_path):
    envs = make(1, "lag")
    envs.reset(seed=0)
    envs.step([THROTTLE])
    envs.record(tmp_path)
    drive(envs, 5)
    envs.stop_recording()
    (path,) = tmp_path.glob("*.xwr")
    assert [controls.pedal for controls in xworld.Replay(path).state(0).cars[0].pending] == [
        127
    ] * 4


def test_the_planner_keeps_to_a_narrow_road():
    scores = [
        xworld.evaluate(agent, config=["narrow", {"max_frames": 2000}], episodes=8).scores.mean()
        for agent in ("scripted", "planner")
    ]
    assert scores[1] > max(7000, 1.5 * scores[0])
