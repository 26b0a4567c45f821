"""Observation version 1, and agents that see their own version in any env."""

import contextlib
import pickle

import gymnasium as gym
import numpy as np
import onnx
import pytest
from helpers import THROTTLE, assert_same, running_server

import xworld

SIZES = (104, 80)
BUSY = {"max_frames": 600, "meteor_interval": 4, "min_meteor_interval": 4}


@pytest.fixture(scope="module")
def address():
    with running_server("--allow-onnx") as server:
        yield server.address


def busy(version, **keys):
    return BUSY | {"observation_version": version} | keys


def layer(version):
    """Steers left or right by two late values. Each score is one product, and so is exact."""
    weight, bias = np.zeros((36, SIZES[version]), np.float32), np.full(36, -99, np.float32)
    weight[[THROTTLE - 1, THROTTLE + 1], [(53, 54), (72, 71)][version]] = 1
    bias[THROTTLE - 1 : THROTTLE + 2] = 0, 0.25, 0
    return weight, bias


def policy(version):
    weight, bias = layer(version)
    return lambda observations: np.argmax(observations @ weight.T + bias, axis=-1)


def model(version, inputs="", outputs="", body=""):
    text = f"""<ir_version: 8, opset_import: ["": 17]>
        g (float[N, {SIZES[version]}] x {inputs}) => (float[N, 36] y {outputs})
        {{ y = Gemm<transB = 1>(x, weight, bias) {body} }}"""
    made = onnx.parser.parse_model(text)
    for name, values in zip(("weight", "bias"), layer(version), strict=True):
        made.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return made.SerializeToString()


@pytest.fixture
def weights(make):
    return [xworld.pack_weights([layer(v)], make(1, busy(v)).batch_spec) for v in (0, 1)]


def test_the_id_shows_the_same_games_in_80_values(make, address):
    old = make(4, BUSY)
    with contextlib.closing(gym.make_vec("XWorld-v1", 4, config=BUSY, address=address)) as new:
        names = new.unwrapped.observation_names
        assert list(names[:48]) == list(old.observation_names[:48])
        assert list(names[48:]) == [f"{row}{i}" for row in ("near", "far") for i in range(16)]
        old.reset(seed=0), new.reset(seed=0)
        marked = np.zeros(48, bool)
        for _ in range(100):
            (before, *rest), (after, *same) = old.step([THROTTLE] * 4), new.step([THROTTLE] * 4)
            assert after in new.observation_space
            assert_same([after[:, :32], same], [before[:, :32], rest])
            marked |= after[:, 32:].any(axis=0)
        assert marked.all()


def test_an_unknown_version_is_refused_and_a_batch_keeps_its_own(make):
    with pytest.raises(xworld.RequestError, match=r"observation_version 2 is unknown.* 0 to 1"):
        make(1, busy(2))
    with pytest.raises(xworld.RequestError, match="observation_version is fixed at 1"):
        make(1, busy(1)).configure(busy(0))


def test_halves_stacks_copies_and_replays_show_the_same_values(make, address, tmp_path):
    envs, halves = make(3, busy(1)), make(3, busy(1, observation_dtype="float16"))
    stacked = xworld.FrameStack(make(3, busy(1)), 2)
    envs.record(tmp_path / "replays")
    seen = [envs.reset(seed=0)[0]]
    halves.reset(seed=0), stacked.reset(seed=0)
    for _ in range(100):
        actions = envs.advise()
        seen.append(envs.step(actions)[0])
        assert_same(halves.step(actions)[0], seen[-1].astype(np.float16))
        assert_same(stacked.step(actions)[0], np.stack(seen[-2:], axis=1))
    assert seen[-1][:, 32:].any()

    # Snapshots and checkpoints hold games, which an env of either version can show.
    old, new = make(3, busy(0)), make(3, busy(1))
    envs.save_checkpoint(tmp_path / "saved.xwb")
    assert old.load_checkpoint(tmp_path / "saved.xwb")[0].shape == (3, 104)
    assert_same(new.set_state(old.get_state()), seen[-1])
    assert_same(new.load_checkpoint(tmp_path / "saved.xwb")[0], seen[-1])
    with contextlib.closing(pickle.loads(pickle.dumps(envs))) as copy:
        for _ in range(50):
            seen.append(envs.step([THROTTLE] * 3)[0])
            assert_same(copy.step([THROTTLE] * 3)[0], seen[-1])

    envs.stop_recording()
    replays = [xworld.Replay(path, address=address) for path in (tmp_path / "replays").iterdir()]
    again = next(each for each in replays if each.episode_seed == 0).transitions().observations
    assert len(again) > 100
    assert_same(again, np.stack(seen)[: len(again), 0])


@pytest.mark.parametrize("kind", ["weights", "onnx"])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(("own", "shown"), [(0, 1), (1, 0), (1, 1)])
def test_an_agent_sees_its_own_version_in_rollouts_and_advice(
    make, weights, own, shown, dtype, kind
):
    agent = weights[own] if kind == "weights" else model(own)
    envs, twin, witness = (
        make(5, busy(version, observation_dtype=dtype), autoreset_mode="SameStep")
        for version in (shown, shown, own)
    )
    envs.reset(seed=0), twin.reset(seed=0)
    seen, _ = witness.reset(seed=0)
    rollout = envs.rollout(agent, 200)
    assert len(np.unique(rollout.actions)) == 3
    for actions, observations in zip(rollout.actions, rollout.observations[1:], strict=True):
        assert list(actions) == list(policy(own)(seen)) == list(twin.advise(agent))
        seen = witness.step(actions)[0]
        assert_same(twin.step(actions)[0], observations)


@pytest.mark.parametrize("version", [0, 1])
def test_a_memory_with_the_size_of_the_other_version_stays_a_memory(make, weights, version):
    shape = f"float[N, {SIZES[1 - version]}]"
    agent = model(version, f", {shape} h", f", {shape} next_h", "next_h = Identity(h)")
    envs, twin = make(5, busy(1 - version)), make(5, busy(1 - version))
    envs.reset(seed=0), twin.reset(seed=0)
    assert_same(envs.rollout(agent, 100).actions, twin.rollout(weights[version], 100).actions)


def test_evaluations_do_not_depend_on_the_configs_version(address, weights):
    def scores(agent, version):
        return xworld.evaluate(agent, episodes=8, config=busy(version), address=address).scores

    for version in (0, 1):
        assert_same(scores(weights[version], 1 - version), scores(policy(version), version))
    for name in ("scripted", "trained"):
        assert_same(scores(name, 1), scores(name, 0))


def test_agents_of_both_versions_drive_in_one_race(make, weights):
    # Each player of these two acts on what its own version shows.
    witnesses = [make(4, busy(version, players=3), kind=xworld.RaceEnv) for version in (0, 1)]
    for shown in (0, 1):
        envs = make(4, busy(shown, players=3), opponents=weights)
        envs.reset(seed=0)
        seen = [witness.reset(seed=0)[0] for witness in witnesses]
        for _ in range(50):
            actions = [np.full(4, THROTTLE), policy(0)(seen[0][:, 1]), policy(1)(seen[1][:, 2])]
            seen = [witness.step(np.stack(actions, axis=1))[0] for witness in witnesses]
            assert_same(envs.step(actions[0])[0], seen[shown][:, 0])
        assert [state.cars for state in envs.get_state()] == [
            state.cars for state in witnesses[0].get_state()
        ]
