"""What the envs offer beyond Gymnasium, and how they refuse mistakes."""

import pickle
import sys
import threading

import gymnasium as gym
import numpy as np
import pytest
from helpers import THROTTLE, assert_same, run_python

import xworld


def test_a_pickled_snapshot_continues_in_another_slot_and_process(make, tmp_path):
    envs = make(3, "storm")
    envs.reset(seed=0)
    for _ in range(30):
        envs.step([THROTTLE] * 3)
    (state,) = envs.get_state([2])
    assert isinstance(state, xworld.GameState)
    assert pickle.loads(pickle.dumps(state.config.reward)) == state.config.reward
    (tmp_path / "state").write_bytes(pickle.dumps(state))
    printed = run_python(
        """
        import pickle, sys, xworld
        env = xworld.Env()
        env.set_state(pickle.load(open(sys.argv[1], "rb")))
        print([env.step(7)[0] for _ in range(20)][-1].tobytes().hex())
        """,
        tmp_path / "state",
    )
    assert (
        printed.strip() == [envs.step([THROTTLE] * 3)[0] for _ in range(20)][-1][2].tobytes().hex()
    )


def test_a_situation_can_be_staged_by_hand(make):
    envs = make(2)
    before, _ = envs.reset()
    state = xworld.GameState(
        cars=[xworld.Car(velocity=xworld.Vec3(z=4))],
        meteors=[xworld.Meteor(position=xworld.Vec3(y=2, z=8))],
    )
    after = envs.set_state({1: state})
    assert_same(after[0], before[0])
    assert after[1, envs.observation_names.index("meteor0.z")] == 8 / 128
    assert envs.step([THROTTLE] * 2)[4]["contacts"].tolist() == [0, 1]


def test_fork(make):
    envs = make(4)
    envs.reset(seed=0)
    observations = envs.fork(1)
    assert (observations == observations[1]).all()
    envs.fork(1, games=range(2, 4), redraw=True)
    observations = envs.step([THROTTLE] * 4)[0]
    assert len({row.tobytes() for row in observations}) == 3
    assert_same(observations[0], observations[1])


def test_a_curriculum_changes_some_games_from_their_next_episode(make):
    envs = make(3, {"max_frames": 4})
    envs.reset()
    envs.configure(
        {"weather": "RAIN", "rivals": np.int64(1)}, games=np.array([True, False, True]), tag=2
    )
    assert envs.step([4] * 3)[4]["tag"].tolist() == [0, 0, 0]
    observations, *_, info = envs.step([4] * 3)
    assert info["tag"].tolist() == [2, 0, 2]
    assert observations[:, envs.observation_names.index("rain")].tolist() == [1, 0, 1]


def test_every_way_of_giving_a_config(make, tmp_path):
    (tmp_path / "a.JSON").write_bytes(b'\xef\xbb\xbf{"weather": "Rain"}\r\n')
    (tmp_path / "b.textproto").write_text("weather: rain")
    expected = make(1, "rain").batch_spec.config
    assert expected.weather == xworld.Config.RAIN
    for config in (
        {"weather": "rain"},
        tmp_path / "a.JSON",
        str(tmp_path / "b.textproto"),
        expected,
    ):
        assert make(1, config).batch_spec.config == expected


def test_send_and_recv_equal_step(make):
    whole, halves = make(2), make(2)
    for envs in (whole, halves):
        envs.reset(seed=0)
    halves.send([7, 8])
    halves.send([6, 7])
    for refused in (lambda: halves.send([4, 4]), lambda: halves.step([4, 4]), halves.get_state):
        with pytest.raises(xworld.RequestError, match="in flight"):
            refused()
    assert_same(halves.recv(), whole.step([7, 8]))
    assert_same(halves.recv(), whole.step([6, 7]))
    with pytest.raises(xworld.RequestError, match="no step is in flight"):
        halves.recv()

    halves.send([7, 99])
    halves.send([7, 7])  # Dropped with the refused step, on which it depends.
    with pytest.raises(xworld.RequestError, match="game 1"):
        halves.recv()
    assert_same(halves.step([5, 5]), whole.step([5, 5]))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda e: e.step([7]), r"shape \(2,\), not \(1,\)"),
        (lambda e: e.step([[7, 7]]), r"not \(1, 2\)"),
        (lambda e: e.step([7, [7]]), "shape"),
        (lambda e: e.step([7.0, 7.5]), "must be integers, not float64"),
        (lambda e: e.step([7, 36]), "game 1: action must be between 0 and 35, but is 36"),
        (lambda e: e.step([2**32 + 7, 7]), "game 0: action 4294967303"),
        (lambda e: e.configure({"wether": "rain"}), "unknown key 'wether'"),
        (lambda e: e.configure({"shake": float("nan")}), "shake cannot be nan"),
        (lambda e: e.configure({"frame_skip": 2}), "frame_skip is fixed"),
        (lambda e: e.configure("config.yaml"), "must end in .json or .textproto"),
        (lambda e: e.configure({}, tag=2**40), "tag must be an integer"),
        (lambda e: e.get_state([2]), "no game 2"),
        (lambda e: e.get_state(1), "list of indices"),
        (lambda e: e.get_state([True]), "mask needs 2"),
        (lambda e: e.set_state({0: xworld.GameState()}), "game 0: the number of cars"),
        (lambda e: e.set_state(xworld.GameState()), "states must be"),
        (lambda e: e.fork(0, [1, 1]), "listed twice"),
        (lambda e: e.reset(options={"reset_mask": [0, 1]}), "reset_mask must be 2 bools"),
        (lambda e: e.reset(options={"mask": None}), "unknown reset options"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(make, mistake, cause):
    envs, untouched = make(2), make(2)
    for each in (envs, untouched):
        each.reset(seed=0)
    with pytest.raises(xworld.RequestError, match=cause):
        mistake(envs)
    assert_same(envs.step([7, 8]), untouched.step([7, 8]))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_masked_resets_show_every_game_as_it_is(mode):
    """Most of these are answered from a copy, which must follow every change."""
    config = {"observation": "both", "camera": {"width": 16, "height": 16}, "max_frames": 30}
    dice = np.random.default_rng(0)
    envs, mirror = (xworld.VectorEnv(20, config, autoreset_mode=mode) for _ in range(2))
    envs.reset(seed=0)
    changes = [
        *6 * [lambda: envs.step(dice.integers(36, size=20))[0]["state"].fill(0)],
        lambda: envs._batch.step([THROTTLE] * 3, [7, 2, 19]),
        lambda: envs.rollout("throttle", 1),
        lambda: envs.fork(3, [4]),
        envs.reset,
    ]
    for _ in range(150):
        for change in dice.choice(changes, dice.geometric(0.5) - 1):
            change()
        observations, _ = envs.reset(options={"reset_mask": dice.random(20) < 0.1})
        assert_same(observations, mirror.set_state(envs.get_state()))
        observations["state"][:] = 0
    envs.close()
    mirror.close()


def test_mistakes_at_creation_and_in_the_order_of_calls(make):
    with pytest.raises(ValueError, match="unknown key 'frameskp'; the keys are"):
        make(1, {"frameskp": 1})
    with pytest.raises(ValueError, match="between 1 and 1048576"):
        make(0)
    with pytest.raises(ValueError, match="private server"):
        make(1, threads=2)
    envs = make(1, {"action": "continuous"})
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([[0, 0, 0, 0]])
    envs.reset()
    with pytest.raises(xworld.RequestError, match="NaN"):
        envs.step([[0, np.nan, 0, 0]])
    envs.close()
    with pytest.raises(xworld.RequestError, match="closed"):
        envs.reset()


def test_a_step_runs_no_python_for_each_game(make):
    def lines_run(games):
        envs = make(games)
        envs.reset()
        actions = np.full(games, THROTTLE)
        lines = []

        def trace(frame, event, _):
            if not frame.f_code.co_filename.startswith(xworld.__path__[0]):
                return None
            lines.append(event)
            return trace

        sys.settrace(trace)
        try:
            envs.step(actions)
        finally:
            sys.settrace(None)
        return len(lines)

    # A large reply comes in pieces of a few thousand games, and each piece takes a few lines.
    assert 0 < lines_run(65_536) < lines_run(16_384) + (65_536 - 16_384) // 100


@pytest.mark.parametrize("keys", [(), ("ending", "score")])
@pytest.mark.parametrize("remote", [False, True])
def test_only_the_chosen_info_is_sent(make, address, keys, remote):
    arguments = {"config": {"max_frames": 4}, "autoreset_mode": "SameStep"}
    some = xworld.VectorEnv(2, info_keys=keys, address=address if remote else None, **arguments)
    whole = make(2, **arguments)
    assert len(some.batch_spec.results) == 4 + len(keys)
    for envs in (some, whole):
        envs.reset(seed=0)
    (*arrays, info), (*expected, everything) = some.step([7, 7]), whole.step([7, 7])
    assert_same(arrays, expected)
    wanted = [*keys, *("_" + key for key in keys)]
    assert_same(info["final_info"], {key: everything["final_info"][key] for key in wanted})
    assert {key for key in info if "final" not in key} == set(wanted)
    assert_same(some.advise("random"), whole.advise("random"))
    some.close()
    with pytest.raises(
        xworld.RequestError, match="unknown info key 'reward'; the keys are score, "
    ):
        make(1, info_keys=["reward"])
    with pytest.raises(xworld.RequestError, match="a list of names"):
        make(1, info_keys="score")


def test_call_and_get_attr_equal_those_of_single_envs(make, address):
    arguments = {"render_mode": "rgb_array", "render_size": (16, 16)}
    ours = make(2, **arguments)
    theirs = gym.vector.SyncVectorEnv([lambda: xworld.Env(address=address, **arguments)] * 2)
    for envs in (ours, theirs):
        assert envs.call("configure", "storm", tag=2) == (None, None)
        envs.reset(seed=0)
    for name in ("render", "get_state", "advise", "observation_space", "max_episode_steps"):
        assert_same(ours.get_attr(name), theirs.get_attr(name))
    assert ours.autoreset_mode == theirs.autoreset_mode
    for name in ("close", "absent"):
        with pytest.raises(AttributeError, match=name):
            ours.call(name)
    theirs.close()


def test_the_step_limit_is_what_was_asked(make, address):
    asked = (None, -1, 4500, 10, 6000)
    limits = [make(1, max_episode_steps=n).max_episode_steps for n in asked]
    assert limits == [4500, 4500, 4500, 10, 6000]
    with pytest.raises(xworld.RequestError, match="at least 1, or -1"):
        make(1, max_episode_steps=0)
    with pytest.raises(xworld.RequestError, match="max_episode_steps=3000000 is too many"):
        make(1, max_episode_steps=3_000_000)
    for maker in (gym.make, gym.make_vec):
        env = maker("XWorld-v0", config={"max_frames": 9}, address=address)
        assert env.spec.max_episode_steps == env.unwrapped.max_episode_steps == 3
        env.close()


def test_a_slot_keeps_its_reward_weights_unless_the_snapshots_are_asked_for(make):
    envs = make(2, {"reward": {"progress": 0, "fall": -2}})
    falling = xworld.GameState(
        cars=[xworld.Car(position={"x": 30, "y": -18.99}, velocity={"y": -1, "z": 4})],
        config={"reward": {"progress": 1, "fall": 0}},
    )
    envs.set_state({0: falling}, keep_reward=False)
    envs.set_state({1: falling})
    assert envs.step([4, 4])[1].tolist() == [4, -2]
    assert falling.config.reward.progress == 1


def test_two_threads_are_always_caught_and_lose_no_step():
    envs = xworld.VectorEnv(
        64, {"meteor_interval": 0, "rivals": 0, "frame_skip": 1, "max_frames": 10**6}
    )
    envs.reset()
    frames, errors = [], []

    def stand_still():
        for _ in range(20_000):
            try:
                frames.append(envs.step(np.full(64, 4))[4]["frame"][0])
            except Exception as error:
                errors.append(str(error))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    threads = [threading.Thread(target=stand_still, daemon=True) for _ in range(2)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(60)
    finally:
        sys.setswitchinterval(interval)
    assert len(frames) + len(errors) == 40_000
    assert sorted(frames) == list(range(1, len(frames) + 1))
    assert {"middle of another call" in error for error in errors} == {True}
    envs.close()
