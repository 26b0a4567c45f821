"""Stable-Baselines3's contracts, against the real library."""

import sys
import warnings

import gymnasium as gym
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
        arrays[1] += 100  # Its PPO changes the rewards in place at a truncation.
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


def test_every_other_method_equals_dummy_vec_envs(address):
    arguments = {"address": address, "render_mode": "rgb_array", "render_size": (16, 16)}
    ours = xworld.sb3.VecEnv(3, **arguments)
    theirs = DummyVecEnv([lambda: Monitor(xworld.Env(**arguments))] * 3)
    theirs._seeds = list(ours.seed())

    def outcome(env, action):
        try:
            return action(env)
        except (AttributeError, IndexError, xworld.RequestError) as error:
            return type(error)

    for action in [
        lambda e: e.reset(),
        lambda e: e.get_attr("observation_space"),
        lambda e: e.get_attr("action_space", [0, -1]),
        lambda e: e.get_attr("max_episode_steps", 1),
        lambda e: e.get_attr("render_mode", 3),
        lambda e: e.get_attr("absent"),
        lambda e: [e.has_attr(name) for name in ("get_state", "action_masks", "observation_names")],
        lambda e: e.get_attr("get_state", 2)[0](),
        lambda e: e.set_attr("level", 4, [1]),
        lambda e: e.get_attr("level", 1),
        lambda e: e.get_attr("level"),
        lambda e: e.env_method("get_wrapper_attr", "render_mode"),
        lambda e: e.env_method("advise", "throttle", indices=[2]),
        lambda e: e.env_method("reset", seed=4, indices=[1]),
        lambda e: e.env_method("render", indices=0),
        lambda e: e.env_method("absent"),
        lambda e: [
            e.env_is_wrapped(kind) for kind in (Monitor, gym.Wrapper, gym.wrappers.TimeLimit)
        ],
        lambda e: e.get_images(),
        lambda e: e.render(),
        lambda e: [type(seed) for seed in e.seed()],
        lambda e: e.set_options({"level": 1}),
        lambda e: e.reset(),
        lambda e: e.close(),
    ]:
        assert_same(outcome(ours, action), outcome(theirs, action))
