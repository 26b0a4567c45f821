"""The PettingZoo adapter, against that library's own tests and through SuperSuit."""

import gymnasium
import numpy as np
import pytest
import supersuit
from helpers import assert_same, run_python
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, state_test
from pettingzoo.utils import parallel_to_aec
from stable_baselines3 import PPO

import xworld

SHORT = {"max_frames": 400}


@pytest.fixture
def parallel(address):
    made = []

    def make_env(config=SHORT, **arguments):
        made.append(xworld.pettingzoo.parallel_env(config, address=address, **arguments))
        return made[-1]

    yield make_env
    for env in made:
        env.close()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("keys", [{}, {"action": "continuous", "observation": "both"}])
def test_it_passes_the_parallel_tests(parallel, keys):
    parallel_api_test(parallel(SHORT | keys, players=4), num_cycles=150)
    parallel_seed_test(lambda: parallel(SHORT | keys, players=3))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_the_turn_based_test_once_converted(parallel):
    api_test(parallel_to_aec(parallel(players=3)), num_cycles=150)


def test_a_whole_race_is_that_of_race_env(parallel, make):
    env = parallel(players=4, render_mode="rgb_array", render_size=(64, 36))
    envs = make(1, SHORT, kind=xworld.RaceEnv, players=4)
    assert_same(np.stack(list(env.reset(seed=9)[0].values())), envs.reset(seed=9)[0][0])
    dice, sizes = np.random.default_rng(0), set()
    while running := [env.possible_agents.index(agent) for agent in env.agents]:
        sizes.add(len(running))
        actions = np.where([1, 1, 0, 0], dice.integers(36, size=4), envs.advise()[0])
        *dicts, infos = env.step(dict(zip(env.possible_agents, actions, strict=True)))
        *columns, info = envs.step(actions[None])
        for values, column in zip(dicts, columns, strict=True):
            assert list(values) == [f"player_{p}" for p in running]
            assert np.array_equal(list(values.values()), column[0, running])
        assert [each["place"] for each in infos.values()] == info["place"][0, running].tolist()
    assert len(sizes) > 1
    assert env.render().shape == (36, 64, 3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step({"player_0": 7})
    env.reset()
    with pytest.raises(xworld.RequestError, match="no action for player_1, player_2"):
        env.step({"player_0": 7, "player_3": 7})
    with pytest.raises(xworld.RequestError, match="unknown agents"):
        env.step(dict.fromkeys([*env.agents, "player_4"], 7))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("observation", ["state", "pixels", "both"])
def test_the_state_holds_every_players_observation(parallel, observation):
    env = parallel(SHORT | {"observation": observation}, players=3)
    state_test(parallel_to_aec(env), env)
    seen = env.reset()[0].values()
    parts = [each["state"] if observation == "both" else each for each in seen]
    assert_same(env.state(), np.concatenate(parts, axis=None))


def test_max_cycles_ends_a_race_and_a_seed_fixes_the_generator(parallel):
    env, draws = parallel({"max_frames": 8}, max_cycles=5), set()
    for cycles in (5, 3):
        assert env.max_cycles == cycles
        env.reset(seed=0)
        draws.add(env.np_random.random())
        truncated = [env.step(dict.fromkeys(env.agents, 7))[3]["player_0"] for _ in range(cycles)]
        assert truncated == [False] * (cycles - 1) + [True]
        env.max_cycles = 3
    assert len(draws) == 1
    with pytest.raises(xworld.RequestError, match="one limit"):
        parallel(max_cycles=5, max_episode_steps=6)


@pytest.mark.parametrize("workers", [0, 2])
def test_supersuits_copies_play_races_of_their_own(workers):
    printed = run_python(
        f"""
        import multiprocessing, supersuit, xworld
        multiprocessing.set_start_method("fork")
        env = supersuit.black_death_v3(xworld.pettingzoo.parallel_env(max_cycles=2))
        env = supersuit.pettingzoo_env_to_vec_env_v1(env)
        envs = supersuit.concat_vec_envs_v1(env, 4, num_cpus={workers})
        envs.reset()
        infos = [info for _ in range(7) for info in envs.step([7] * 8)[4]]
        print(len({{info["episode_seed"] for info in infos if "episode_seed" in info}}))
        envs.close()
        """
    )
    assert int(printed) == 4 * 3


def test_it_trains_through_supersuit(parallel):
    env = supersuit.black_death_v3(parallel({"max_frames": 100}, players=3))
    env = supersuit.pettingzoo_env_to_vec_env_v1(env)
    env = supersuit.concat_vec_envs_v1(env, 2, num_cpus=0, base_class="stable_baselines3")
    model = PPO("MlpPolicy", env, n_steps=64, batch_size=128, n_epochs=1, device="cpu").learn(384)
    assert model.rollout_buffer.episode_starts[1:].any()
    assert model.rollout_buffer.rewards.sum() > 0
    env.close()
