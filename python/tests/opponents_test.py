"""XWorldRace-v0, in which the server drives all players but the first."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ROOT, THROTTLE, assert_same, running_server, status_of
from stable_baselines3 import PPO

import xworld

SHORT = {"max_frames": 200}
WEIGHTS = ROOT / "agents/trained.xww"


def test_it_is_the_race_that_those_agents_would_drive(make):
    opponents = ["scripted", WEIGHTS.read_bytes(), "random", "planner"]
    config = SHORT | {"reward": {"place": 1}}
    envs = make(4, config, opponents=opponents, autoreset_mode="Disabled")
    whole = make(4, config, kind=xworld.RaceEnv, players=5, autoreset_mode="Disabled")
    assert_same(envs.reset(seed=0)[0], whole.reset(seed=0)[0][:, 0])
    dice, endings = np.random.default_rng(0), 0
    for _ in range(90):
        own = dice.choice([6, 7, 8, 8], 4)
        others = [whole.advise(agent)[:, p] for p, agent in enumerate(opponents, 1)]
        *expected, all_info = whole.step(np.stack([own, *others], axis=1))
        *columns, info = envs.step(own)
        assert_same(columns, [column[:, 0] for column in expected])
        assert_same(info["place"], all_info["place"][:, 0])
        assert envs.get_state() == whole.get_state()
        for each in (envs, whole):
            each.reset(options={"reset_mask": ~info["running"]})
        endings += np.count_nonzero(~info["running"] & all_info["running"].any(axis=1))
    assert endings > 0


def test_gymnasium_takes_it_for_an_ordinary_env(address):
    env = gym.make("XWorldRace-v0", address=address)
    check_env(env.unwrapped, skip_render_check=True)
    assert env.unwrapped.batch_spec.config.players == 2
    env.close()
    envs = gym.make_vec("XWorldRace-v0", 3, opponents=["trained", WEIGHTS, "scripted"])
    assert envs.reset()[0].shape == (3, 104)
    assert len(envs.unwrapped.get_state()[0].players) == 4
    envs.close()


def test_stable_baselines3_trains_against_them(address):
    env = xworld.sb3.VecEnv(8, SHORT, opponents=["trained", "scripted"], address=address)
    model = PPO("MlpPolicy", env, n_steps=64, batch_size=256, n_epochs=1, device="cpu").learn(512)
    assert len(model.ep_info_buffer) >= 8
    assert env.env_method("set_opponents", ["random"] * 2, indices=[1]) == [None]
    env.close()


def headings(envs):
    """`throttle` never steers, and there is no shake."""
    return [state.cars[1].heading != 0 for state in envs.get_state()]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_new_opponents_take_over_from_the_next_race(make, mode, tmp_path):
    config = ["practice", {"max_frames": 40, "shake": 0}]
    envs = make(3, config, opponents=["throttle"], autoreset_mode=mode)
    envs.reset(seed=0)
    envs.set_opponents(["random"], games=range(1, 3))
    envs.rollout("throttle", 9)
    assert headings(envs) == [False] * 3
    envs.rollout("throttle", 9)
    assert headings(envs) == [False, True, True]
    twin = copy.deepcopy(envs)
    assert_same(
        twin.rollout("scripted", 30).observations, envs.rollout("scripted", 30).observations
    )
    twin.close()


def test_a_continuous_learner_can_race_discrete_weights(make):
    states = []
    for action, pedal in (("discrete", [THROTTLE]), ("continuous", [[0, 1, 0, 0]])):
        envs = make(1, {"action": action}, opponents=["trained"])
        envs.reset(seed=1)
        for _ in range(30):
            envs.step(pedal)
        states.append(envs.get_state()[0].cars)
    assert states[0] == states[1]
    assert states[0][1].velocity.z > 2


def test_its_replay_ends_with_the_learners_episode(make, tmp_path):
    envs = make(1, opponents=["trained"])
    envs.reset(seed=0)
    envs.record(tmp_path)
    episode = envs.rollout("random", 200).episodes[0]
    replay = xworld.Replay(min(tmp_path.glob("*.xwr")))
    for player in replay.players:
        player.ClearField("totals")  # This env keeps none.
    assert replay.players == list(episode.players)
    assert [player.place for player in replay.players] == [2, 0]
    assert replay.score == episode.score == replay.players[0].score


def test_bad_opponents_are_refused_and_change_nothing(make):
    envs, twin = (make(2, SHORT, opponents=["scripted"] * 2) for _ in range(2))
    for call, cause in [
        (lambda: envs.set_opponents(["random"]), "there must be 2 opponents, not 1"),
        (lambda: envs.set_opponents(["random", "nobody"]), "opponent 1: unknown agent"),
        (lambda: envs.set_opponents(["random"] * 2, [0, 2]), "no game 2"),
        (lambda: envs.set_opponents([]), "one or more agents"),
        (lambda: make(1, opponents=[len]), "an agent is"),
        (lambda: make(1, opponents=["random"] * 8), "players must be between 1 and 8"),
        (lambda: make(1, {"players": 3}, opponents=["random"]), "there must be 2 opponents"),
        (lambda: make(1, {"frame_skip": 2}, opponents=["trained"]), "frame_skip 4"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            call()
    assert_same(envs.reset(seed=0), twin.reset(seed=0))
    assert_same(envs.rollout("random", 20).observations, twin.rollout("random", 20).observations)


def test_the_server_keeps_an_agent_once_and_only_while_it_is_used():
    with running_server() as server:
        config = {"observation_version": 1}
        envs = xworld.VectorEnv(8, config, opponents=["scripted"], address=server.address)
        layers = xworld.load_weights(WEIGHTS)
        reserved = []
        for version in range(4):
            layers[0][1][0] = version
            for game in range(8 if version == 3 else 1):
                games = [game] if version == 3 else None
                envs.set_opponents([xworld.pack_weights(layers, envs.batch_spec)], games)
            envs.reset()
            reserved.append(status_of(server)["reserved_bytes"])
        assert reserved[1] == reserved[2] == reserved[3]
        envs.close()
