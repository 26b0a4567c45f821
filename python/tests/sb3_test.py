"""Stable-Baselines3's contracts, against the real library."""

import sys
import warnings

import numpy as np
import pytest
from helpers import ROOT, THROTTLE, assert_same, evaluate, run, run_python
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import xworld


def test_it_equals_dummy_vec_env_over_monitored_envs(address):
    config = {"max_frames": 200, "shake": 30}
    ours = xworld.sb3.VecEnv(4, config, address=address)
    theirs = DummyVecEnv([lambda: Monitor(xworld.Env(config, address=address))] * 4)
    theirs._seeds = list(ours.seed(3))
    assert_same(ours.reset(), theirs.reset())
    truncations = []
    for _ in range(200):
        actions = np.array([THROTTLE, THROTTLE, 8, 4])
        *arrays, infos = ours.step(actions)
        *expected_arrays, expected_infos = theirs.step(actions)
        assert_same(arrays, expected_arrays)
        assert ours.reset_infos == theirs.reset_infos
        for info, expected in zip(infos, expected_infos, strict=True):
            if "episode" in expected:
                episode, expected_episode = info.pop("episode"), expected.pop("episode")
                assert episode["r"] == pytest.approx(expected_episode["r"], abs=1e-5)
                assert episode["l"] == expected_episode["l"]
                assert episode["t"] > 0
                truncations.append(info["TimeLimit.truncated"])
            assert_same(info, expected)
        arrays[1] += 100  # As its PPO does at a truncation.
    assert set(truncations) == {False, True}
    ours.close()
    theirs.close()


@pytest.mark.parametrize("action", ["discrete", "continuous"])
def test_its_ppo_wrappers_and_evaluation_run_without_a_warning(address, action):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        config = {"action": action, "max_frames": 40}
        with xworld.Env(config, address=address) as single:
            check_env(single)
        env = VecNormalize(xworld.sb3.VecEnv(8, config, address=address))
        model = PPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0, device="cpu").learn(256)
        _, lengths = evaluate_policy(model, env, 8, return_episode_rewards=True)
    assert [episode["l"] for episode in model.ep_info_buffer] == [10] * 24
    assert lengths == [10] * 8
    env.close()


def test_env_method_reaches_states_and_configs(address):
    env = xworld.sb3.VecEnv(3, address=address)
    env.env_method("configure", {"rivals": 1}, tag=4, indices=[1])
    observations = env.reset()
    assert [info["tag"] for info in env.reset_infos] == [0, 4, 0]
    (state,) = env.env_method("get_state", indices=1)
    assert_same(env.env_method("set_state", state, indices=[2]), [observations[1]])
    with pytest.raises(AttributeError, match="not 'jump'"):
        env.env_method("jump")
    env.close()


def test_subproc_vec_env_works():
    code = """
        import xworld
        from stable_baselines3.common.vec_env import SubprocVecEnv
        env = SubprocVecEnv([xworld.Env])
        env.reset()
        print(env.step([7])[3][0]["frame"])
        env.close()
    """
    assert run_python(code) == "4\n"


def test_the_example_trains_and_exports(address, tmp_path):
    run(
        sys.executable,
        ROOT / "python/examples/sb3_ppo.py",
        "--steps=1",
        "--address",
        address,
        cwd=tmp_path,
    )
    assert evaluate("--agent", tmp_path / "sb3.xww", "--episodes=2")["agents"][0]["episodes"] == 2
