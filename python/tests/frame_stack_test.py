"""xworld.FrameStack, against Gymnasium's stack on single envs."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from helpers import THROTTLE, assert_same

import xworld


@pytest.mark.parametrize("observation", ["state", "both"])
@pytest.mark.parametrize("mode", list(gym.vector.AutoresetMode))
def test_it_equals_stacks_on_single_envs(make, address, mode, observation):
    config = {"max_frames": 28, "observation": observation, "camera": {"width": 16, "height": 16}}
    ours = xworld.FrameStack(make(3, config, autoreset_mode=mode, info_keys=[]), 4)
    theirs = gym.vector.SyncVectorEnv(
        [lambda: gym.wrappers.FrameStackObservation(xworld.Env(config, address=address), 4)] * 3,
        autoreset_mode=mode,
    )
    assert ours.observation_space == theirs.observation_space
    assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    dice = np.random.default_rng(0)
    endings = 0
    for _ in range(60):
        actions = dice.integers(36, size=3)
        seen, _, _, ended, info = ours.step(actions)
        expected, *_, expected_info = theirs.step(actions)
        assert_same(seen, expected)
        assert_same(info.get("final_obs"), expected_info.get("final_obs"))
        (seen["state"] if observation == "both" else seen).fill(0)  # They are the caller's own.
        endings += ended.sum()
        mask = (dice.random(3) < 0.1) | (ended & (mode == gym.vector.AutoresetMode.DISABLED))
        if mask.any():
            assert_same(*(each.reset(options={"reset_mask": mask})[0] for each in (ours, theirs)))
    assert endings > 5
    theirs.close()


def test_states_that_are_set_forked_or_loaded(make, tmp_path):
    def distinct(stacks):
        return [len({frame.tobytes() for frame in stack}) for stack in stacks]

    envs = xworld.FrameStack(make(3), 3)
    envs.reset()
    envs.step([THROTTLE] * 3)
    envs.send([THROTTLE] * 3)
    assert distinct(envs.recv()[0]) == [3, 3, 3]
    assert distinct(envs.set_state({1: envs.unwrapped.get_state([0])[0]})) == [3, 1, 3]
    stacks = envs.fork(0, [2])
    assert_same(stacks[2], stacks[0])
    envs.unwrapped.save_checkpoint(tmp_path / "a")
    assert distinct(envs.load_checkpoint(tmp_path / "a")[0]) == [1, 1, 1]
    envs.step([THROTTLE] * 3)
    envs.call("reset")
    assert distinct(envs.step([THROTTLE] * 3)[0]) == [2, 2, 2]
    with pytest.raises(xworld.RequestError, match="at least 1"):
        xworld.FrameStack(envs, 0)


@pytest.mark.parametrize("observation", ["state", "both"])
def test_a_checkpoint_holds_the_stacks(make, tmp_path, observation):
    envs, twin, longer = (
        xworld.FrameStack(make(2, {"observation": observation}), k) for k in (3, 3, 4)
    )
    envs.reset()
    for _ in range(4):
        stacks = envs.step([THROTTLE] * 2)[0]
    envs.save_checkpoint(tmp_path / "a")
    assert_same(twin.load_checkpoint(tmp_path / "a")[0], stacks)
    assert_same(twin.step([THROTTLE] * 2), envs.step([THROTTLE] * 2))
    assert longer.load_checkpoint(tmp_path / "a")[0] in longer.observation_space


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_state_that_has_ended_leaves_no_frame_behind_and_a_copy_shares_the_stacks(make, mode):
    envs = xworld.FrameStack(make(1, autoreset_mode=mode, info_keys=[]), 3)
    envs.set_state([xworld.GameState(cars=[{"position": {"x": 9}}], ending="HOLE")])
    first = copy.copy(envs).step([THROTTLE])[0][0]
    assert (first == first[0]).all()
    assert_same(envs.step([THROTTLE])[0][0, :2], first[:2])


def test_other_wrappers_inside(make):
    envs = xworld.FrameStack(gym.wrappers.vector.DictInfoToList(make(2)), 2)
    envs.reset()
    assert envs.step(envs.advise())[4][1]["frame"] == 4
    assert envs.get_attr("render_mode") == (None, None)
    with pytest.raises(xworld.RequestError, match="directly around the env"):
        envs.fork(0)
