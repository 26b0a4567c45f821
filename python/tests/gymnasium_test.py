"""Gymnasium's contracts, against the real library."""

import copy
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from helpers import THROTTLE, assert_same, running_server, status_of

import xworld

ALL_MODES = pytest.mark.parametrize("mode", list(AutoresetMode))


@pytest.mark.parametrize("action", ["discrete", "continuous"])
@pytest.mark.parametrize("env_id", [id for id in gym.registry if id.startswith("XWorld")])
def test_check_env_passes_without_a_warning(env_id, action):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*XWorld-v0 is out of date")  # Any id but the newest.
        with gym.make(env_id, config={"action": action}) as env:
            check_env(env.unwrapped)
    assert gym.spec(env_id).max_episode_steps is None


def test_an_ids_preset_stays_under_a_config(address):
    envs = gym.make_vec("XWorldExtra-v0", 2, address=address, config={"frame_skip": 1})
    assert isinstance(envs, xworld.VectorEnv)
    assert envs.batch_spec.config.extra
    assert envs.batch_spec.config.frame_skip == 1
    envs.close()


@ALL_MODES
@pytest.mark.parametrize("action", ["discrete", "continuous"])
def test_the_batch_equals_sync_vector_env_bit_for_bit(make, address, mode, action):
    config = {"action": action, "max_frames": 250, "shake": 100, "reward": {"fall": -1}}
    ours = make(5, config, autoreset_mode=mode)
    theirs = SyncVectorEnv([lambda: xworld.Env(config, address=address)] * 5, autoreset_mode=mode)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_same(ours.reset(seed=11), theirs.reset(seed=11))
    ours.action_space.seed(0)
    flags = np.zeros(2)
    for step in range(300):
        actions = ours.action_space.sample()
        actions[:3] = THROTTLE if action == "discrete" else [0, 1, 0, 0]
        actual, expected = list(ours.step(actions)), list(theirs.step(actions))
        actual[1] = actual[1].astype(np.float64)  # SyncVectorEnv widens the rewards.
        assert_same(actual, expected)
        assert actual[0] in ours.observation_space
        flags += actual[2].sum(), actual[3].sum()
        mask = actual[2] | actual[3] if mode == AutoresetMode.DISABLED else np.zeros(5, bool)
        mask[1] |= step % 40 == 0
        if mask.any():
            seed = step if step % 2 else None
            assert_same(
                *(envs.reset(seed=seed, options={"reset_mask": mask}) for envs in (ours, theirs))
            )
    assert flags.min() >= 3
    theirs.close()


def test_next_step_is_the_default_and_metadata_is_per_instance(make):
    first, second = make(1, {"max_frames": 4}), make(1, autoreset_mode="SameStep")
    assert first.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert second.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert xworld.VectorEnv.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    first.reset()
    assert first.step([THROTTLE])[3].all()
    _, reward, terminated, truncated, info = first.step([THROTTLE])
    assert (reward[0], terminated[0], truncated[0], info["frame"][0]) == (0, False, False, 0)


def test_disabled_refuses_an_ended_game_until_it_is_reset(make):
    envs = make(2, {"max_frames": 4}, autoreset_mode=AutoresetMode.DISABLED)
    envs.reset()
    envs.step([4, 4])
    envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(xworld.RequestError, match="game 1 has ended"):
        envs.step([4, 4])
    envs.reset(options={"reset_mask": np.array([False, True])})
    assert envs.step([4, 4])[4]["frame"].tolist() == [4, 4]


@ALL_MODES
def test_a_masked_reset_touches_neither_other_games_nor_the_options(make, mode):
    envs = make(3, autoreset_mode=mode)
    envs.reset(seed=0)
    before = envs.step([THROTTLE] * 3)[0]
    options = {"reset_mask": np.array([False, True, False])}
    original = copy.deepcopy(options)
    after, _ = envs.reset(options=options)
    assert_same(options, original)
    assert_same(after[[0, 2]], before[[0, 2]])
    assert [state.frame for state in envs.get_state()] == [4, 0, 4]


def test_info_has_a_mask_for_each_leaf_and_equal_runs_are_equal(make):
    runs = []
    for envs in (make(3), make(3)):
        envs.reset(seed=5)
        runs.append(envs.step([THROTTLE] * 3))
    assert_same(*runs)
    info = runs[0][4]
    keys = {"score", "frame", "contacts", "ending", "tag", "episode_seed"}
    assert set(info) == keys | {"_" + key for key in keys}
    assert all(value.shape == (3,) for value in info.values())
    assert info["episode_seed"].dtype == np.uint64


def test_seeds_of_every_kind(make):
    envs = make(3)

    def given(seed):
        return envs.reset(seed=seed)[1]["episode_seed"].tolist()

    assert (
        given(7) == given(np.int8(7)) == given(np.arange(7, 10)) == given(range(7, 10)) == [7, 8, 9]
    )
    assert given(np.uint64(2**64 - 2)) == [2**64 - 2, 2**64 - 1, 0]
    given(0)
    following = given(None)
    given(0)
    assert given([None, 2**63, None]) == [following[0], 2**63, following[2]]
    for bad in (-1, 2**64, 1.5, [1, 2], [1, 2, -3], "abc"):
        with pytest.raises(xworld.RequestError, match="seed"):
            given(bad)


def test_unseeded_batches_and_later_episodes_are_all_distinct(make):
    seen = set()
    for envs in (make(4096, {"max_frames": 1}), make(4096, {"max_frames": 1})):
        observations, _ = envs.reset()
        for _ in range(3):
            seen.update(row.tobytes() for row in observations)
            envs.step(np.full(4096, 4))
            observations = envs.step(np.full(4096, 4))[0]
    assert len(seen) == 2 * 3 * 4096


def test_runs_seeds_are_unrelated_and_not_those_of_evaluation():
    assert len(set(xworld.seeds(0, 4096) + xworld.seeds(1, 4096))) == 8192
    assert max(xworld.seeds(0, 4096)) < 2**63
    assert xworld.seeds(3, 2) == xworld.seeds(3, 9)[:2]


def test_make_vec_may_pass_a_step_limit(address):
    envs = gym.make_vec("XWorld-v0", 2, address=address, max_episode_steps=3)
    envs.reset()
    assert [envs.step([4, 4])[3].all() for _ in range(3)] == [False, False, True]
    envs.close()


@pytest.mark.parametrize("mode", [None, "sync", "vector_entry_point"])
def test_a_step_limit_may_pass_the_configs(address, mode):
    arguments = {"config": "practice", "address": address, "max_episode_steps": 4600}
    if mode is None:
        env, coast = gym.make("XWorld-v0", **arguments), 4
    else:
        env, coast = gym.make_vec("XWorld-v0", 1, mode, **arguments), [4]
    env.reset(seed=0)
    assert [step for step in range(1, 4601) if env.step(coast)[3]] == [4600]
    env.close()


def test_a_spec_keeps_its_step_limit(address):
    env = gym.make("XWorld-v0", address=address, max_episode_steps=6000)
    again = gym.make(env.spec)
    again.reset()
    assert (
        again.unwrapped.get_state().config.max_frames == 4 * again.spec.max_episode_steps == 24000
    )
    env.close()
    again.close()


def test_a_refused_step_limit_leaves_no_batch_behind():
    with running_server() as server:
        with pytest.raises(xworld.RequestError, match="too many"):
            gym.make("XWorld-v0", address=server.address, max_episode_steps=10**7)
        assert status_of(server)["batches"] == 0


def test_a_recording_has_room_for_the_step_limit(tmp_path):
    with running_server() as server:
        envs = xworld.VectorEnv(64, address=server.address, max_episode_steps=10**6)
        envs.record(tmp_path)
        assert status_of(server)["reserved_bytes"] > 64 * 2 * 10**6
        envs.close()


def test_arrays_are_writable_and_later_steps_leave_them_alone(make):
    envs = make(2, {"max_frames": 8}, autoreset_mode=AutoresetMode.SAME_STEP)
    envs.reset()
    kept = []
    for _ in range(8):
        results = envs.step([THROTTLE] * 2)
        kept.append((results, copy.deepcopy(results)))
    for results, original in kept:
        assert_same(results, original)
    *arrays, info = kept[1][0]
    arrays += [info["score"], info["_score"], info["final_obs"][0], info["final_info"]["score"]]
    assert all(array.flags.writeable for array in arrays)


def test_stock_wrappers_work_unmodified(make):
    wrappers = gym.wrappers.vector
    envs = wrappers.RecordEpisodeStatistics(make(8, {"max_frames": 40}))
    envs = wrappers.DictInfoToList(wrappers.NormalizeReward(wrappers.NormalizeObservation(envs)))
    envs.reset(seed=0)
    episodes = []
    for _ in range(32):
        observations, _, _, _, infos = envs.step(np.full(8, THROTTLE))
        episodes += [info for info in infos if "episode" in info]
    assert np.isfinite(observations).all()
    assert len(episodes) == 24
    for info in episodes:
        assert info["episode"]["l"] == 10
        assert info["episode"]["r"] == pytest.approx(0.01 * info["score"])


@pytest.mark.parametrize("frame_skip", [1, 3, 7, 1000])
def test_every_episode_ends_with_a_flag_within_its_limit(make, frame_skip):
    envs = make(32, {"frame_skip": frame_skip, "max_frames": 500})
    _, last = envs.reset(seed=0)
    ended = np.zeros(32, bool)
    endings = set()
    for _ in range(1100 // frame_skip + 2):
        _, _, terminated, truncated, info = envs.step(np.arange(32) % 2 * 4 + 4)  # Idle, or swerve.
        assert_same(info["episode_seed"] != last["episode_seed"], ended)
        assert_same(truncated, (info["frame"] == 500) & ~terminated)
        assert info["frame"].max() <= 500
        last, ended = info, terminated | truncated
        assert_same(ended, info["ending"] != xworld.Ending.RUNNING)
        endings.update(info["ending"])
    assert {xworld.Ending.TIME_LIMIT, xworld.Ending.EDGE} <= endings
