"""Copies and pickles of the envs."""

import copy
import gc
import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import THROTTLE, TOKEN, assert_same, run_python, running_server

import xworld


def pickled(envs):
    data = pickle.dumps(envs)
    assert b"xworld._client" not in data
    assert b"xworld._envs" not in data
    return pickle.loads(data)


def test_a_shallow_copy_shares_the_games_and_leaves_them_open(make):
    envs = make(1)
    copy.copy(envs).reset()
    copy.copy(envs).step([THROTTLE])
    gc.collect()
    assert envs.step([THROTTLE])[4]["frame"] == 8


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
@pytest.mark.parametrize("kind", ["single", "vector", "stacked"])
def test_a_duplicate_is_an_env_of_its_own_that_goes_on_alike(duplicate, kind):
    def play(env):
        steps = []
        for _ in range(30):
            steps.append(env.step(env.action_space.sample()))
            if kind == "single" and steps[-1][3]:
                steps.append(env.reset())
        return steps, env.render()

    arguments = {"render_mode": "rgb_array", "render_size": (16, 16), "info_keys": ["tag"]}
    config = {"max_frames": 44, "observation": "both"}
    if kind == "single":
        env = gym.make("XWorld-v0", config=config, **arguments)
    else:
        env = gym.make_vec("XWorld-v0", 3, config=config, autoreset_mode="SameStep", **arguments)
    env = xworld.FrameStack(env, 2) if kind == "stacked" else env
    env.reset()
    env.step(env.action_space.sample())
    env.unwrapped.configure("storm", tag=3)
    other = duplicate(env)
    assert other.observation_space == env.observation_space
    expected = play(env)
    env.close()
    assert_same(play(other), expected)
    other.close()


def test_a_pickle_holds_no_secret_and_opens_in_another_process(monkeypatch, tmp_path):
    monkeypatch.setenv("XWORLD_TOKEN", TOKEN)
    with running_server() as server:
        envs = xworld.VectorEnv(2, address=server.address)
        envs.reset()
        (tmp_path / "envs").write_bytes(data := pickle.dumps(envs))
        assert TOKEN.encode() not in data
        assert envs._batch.session._id.encode() not in data
        code = (
            "import pickle; print(pickle.load(open('envs', 'rb')).step([7, 7])[0].tobytes().hex())"
        )
        assert run_python(code, cwd=tmp_path).strip() == envs.step([7, 7])[0].tobytes().hex()
        envs.send([7, 7])
        with pytest.raises(xworld.RequestError, match="in flight"):
            pickle.dumps(envs)
        envs.close()


@pytest.mark.parametrize("kind", [xworld.Env, xworld.VectorEnv, xworld.RaceEnv])
def test_copies_of_a_new_env_have_its_settings_and_seeds_of_their_own(address, kind):
    env = kind(address=address)
    env.configure(tag=3)
    envs = [env, pickled(env), copy.deepcopy(env)]
    infos = [each.reset()[1] for each in envs]
    assert len({np.ravel(info["episode_seed"])[0] for info in infos}) == 3
    assert all(np.all(info["tag"] == 3) for info in infos)
    for each in envs:
        each.close()


def test_a_forked_process_copies_the_env_as_it_was_or_not_at_all():
    printed = run_python(
        """
        import copy, os, xworld
        envs = xworld.VectorEnv(2, opponents=["scripted"])
        envs.reset()
        envs.step([7, 7])
        states = envs.get_state()
        for meanwhile in (envs.get_state, envs.reset, envs.close):
            wait, go = os.pipe()
            if os.fork() == 0:
                os.read(wait, 1)
                try:
                    twin = copy.deepcopy(envs)
                    print(twin.get_state() == states, flush=True)
                    twin.close()
                except xworld.RequestError as error:
                    print(error, flush=True)
                os._exit(0)
            meanwhile()
            os.write(go, b"!")
            os.wait()
        """
    )
    same, changed, closed = printed.splitlines()
    assert same == "True"
    assert "has changed" in changed
    assert "has been closed" in closed


def test_a_pixel_envs_spaces_take_no_memory_even_in_a_copy():
    printed = run_python(
        """
        import copy, tracemalloc, xworld
        tracemalloc.start()
        envs = xworld.VectorEnv(2048, {"observation": "pixels"})
        copy.deepcopy(xworld.FrameStack(envs, 4))
        print(tracemalloc.get_traced_memory()[1] / (2048 * 64 * 64 * 3))
        """
    )
    assert float(printed) < 3


def test_those_spaces_are_gymnasiums(make):
    envs = make(3, {"observation": "both"})
    assert envs.observation_space == gym.vector.utils.batch_space(envs.single_observation_space, 3)
    assert envs.reset()[0] in envs.observation_space
    assert np.ptp(envs.observation_space.sample()["pixels"]) == 255
