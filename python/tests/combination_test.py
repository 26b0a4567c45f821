"""Races, physics, pixels, halves, rollouts, checkpoints and recording, all at once."""

import functools
import json

import numpy as np
import pytest
from helpers import XWORLD, assert_same, run

import xworld

KINDS = {
    "solo": xworld.VectorEnv,
    "opponents": functools.partial(xworld.VectorEnv, opponents=["racer", "scripted"]),
    "players": functools.partial(xworld.RaceEnv, players=3),
}
SMALL = {"max_frames": 50, "camera": {"width": 16, "height": 16}}


def at(observations, step):
    if isinstance(observations, dict):
        return {key: value[step] for key, value in observations.items()}
    return observations[step]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("observation", "dtype", "action"),
    [
        ("state", "float16", "continuous"),
        ("pixels", "float32", "discrete"),
        ("both", "float16", "discrete"),
    ],
)
def test_a_recorded_rollout_is_the_steps_from_its_checkpoint(
    make, kind, observation, dtype, action, tmp_path
):
    keys = {"observation": observation, "observation_dtype": dtype, "action": action}
    rolling, stepping = (make(3, ["varied", SMALL, keys], KINDS[kind]) for _ in range(2))
    rolling.reset(seed=0)
    rolling.rollout("scripted", 5)
    rolling.save_checkpoint(tmp_path / "batch.xwb")
    recording = rolling.record(tmp_path / "replays")
    rollout = rolling.rollout("random", 30)
    rolling.stop_recording()

    assert_same(stepping.load_checkpoint(tmp_path / "batch.xwb")[0], at(rollout.observations, 0))
    for step, actions in enumerate(rollout.actions):
        expected = (at(rollout.observations, step + 1), rollout.rewards[step])
        assert_same(stepping.step(actions)[:2], expected)
    assert stepping.get_state() == rolling.get_state()

    replays = json.loads(run(XWORLD, "replay", tmp_path / "replays", "--json").stdout)["replays"]
    assert len(replays) == recording.saved > len(rollout.episodes) == 6


@pytest.mark.parametrize("policy", ["trained", lambda seen: np.full(len(seen), 7)])
def test_an_evaluation_takes_physics_and_halves_and_refuses_a_race(address, policy):
    config = ["varied", SMALL, {"observation_dtype": "float16"}]
    reports = xworld.evaluate(
        policy, config=config, sweep={"physics.power": [0.5, 2]}, episodes=2, address=address
    )
    weak, strong = (report.scores for report in reports.values())
    assert (weak < strong).all()
    with pytest.raises(xworld.RequestError, match="race"):
        xworld.evaluate(policy, config={"players": 2}, address=address)
