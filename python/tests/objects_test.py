"""The objects observation, in the envs and for a set policy that PyTorch exports."""

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from helpers import assert_same, running_server

import xworld
from xworld._client.program import program_environment

OBJECTS = {"observation": "objects"}
UNITS = np.array([1, 1, 16, 16, 128, 0.5, 1, 4])


def objects_of(state, player=0, players=1):
    def motion(body):
        return np.array([getattr(v, a) for v in (body.position, body.velocity) for a in "xyz"])

    own = motion(state.cars[player])
    rows = [[0, i < players, *motion(car) - own] for i, car in enumerate(state.cars) if i != player]
    rows += [[1, 0, *motion(meteor) - own] for meteor in state.meteors]
    return np.clip(np.array(sorted(rows, key=lambda row: np.linalg.norm(row[2:5]))) / UNITS, -8, 8)


def in_mid_play(envs):
    envs.reset(seed=0)
    envs.rollout("scripted", 80)
    return envs.step(envs.advise("scripted"))[0]


@pytest.mark.parametrize("most", [None, 5])
def test_they_are_all_other_bodies_with_the_nearest_first(make, most):
    envs = make(20, ["storm", OBJECTS | ({"max_objects": most} if most else {})])
    seen = in_mid_play(envs)
    assert seen in envs.observation_space
    assert seen["objects"].shape == (20, most or 55, 8)
    assert_same(seen["state"], in_mid_play(make(20, "storm"))[:, :32])
    for state, objects, mask in zip(envs.get_state(), seen["objects"], seen["mask"], strict=True):
        expected = objects_of(state)[:most]
        assert mask.tolist() == [i < len(expected) for i in range(len(mask))]
        np.testing.assert_allclose(objects[mask], expected, atol=1e-5)
        assert not objects[~mask].any()


def test_each_player_of_a_race_sees_the_others(make):
    envs = make(2, OBJECTS | {"players": 3}, kind=xworld.RaceEnv)
    seen = in_mid_play(envs)
    expected = objects_of(envs.get_state([1])[0], player=2, players=3)
    np.testing.assert_allclose(seen["objects"][1, 2, : len(expected)], expected, atol=1e-5)
    assert seen["objects"][1, 2, :, 1].sum() == 2


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_rollouts_steps_and_a_private_server_agree(make, dtype):
    config = ["storm", OBJECTS, {"observation_dtype": dtype, "max_frames": 100}]
    rolled = make(300, config, autoreset_mode="SameStep")
    rolled.reset(seed=0)
    rollout = rolled.rollout("trained", 30)
    stepped = xworld.VectorEnv(300, config, autoreset_mode="SameStep")
    stepped.reset(seed=0)
    for step, actions in enumerate(rollout.actions):
        seen = stepped.step(actions)[0]
        assert_same(seen, {key: value[step + 1] for key, value in rollout.observations.items()})
    stepped.close()
    assert seen["objects"].dtype == rollout.final_observations["objects"].dtype == dtype


def test_the_single_env_and_a_stack_keep_gymnasiums_contract(make, address):
    with xworld.Env(OBJECTS, address=address) as env:
        check_env(env, skip_render_check=True)
    stack = xworld.FrameStack(make(2, OBJECTS), 3)
    assert stack.reset(seed=0)[0] in stack.observation_space


def test_their_number_is_checked_and_fixed(make):
    with pytest.raises(xworld.RequestError, match="max_objects must be between 1 and 55"):
        make(1, OBJECTS | {"max_objects": 56})
    with pytest.raises(xworld.RequestError, match="max_objects is fixed"):
        make(1, OBJECTS).configure({"max_objects": 5})


class SetPolicy(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.each, self.head = torch.nn.Linear(8, 16), torch.nn.Linear(48, 36)
        self.head.bias.data[6:9] += 5

    def forward(self, state, objects, mask):
        pooled = (torch.relu(self.each(objects)) * mask.unsqueeze(-1).float()).amax(1)
        return self.head(torch.cat([state, pooled], 1))


def exported(most):
    inputs = (torch.zeros(2, 32), torch.zeros(2, most, 8), torch.zeros(2, most, dtype=torch.bool))
    names, games = ["state", "objects", "mask"], torch.export.Dim("games")
    program = torch.onnx.export(
        SetPolicy().eval(),
        inputs,
        input_names=names,
        dynamic_shapes=[{0: games}] * 3,
        verbose=False,
    )
    return program.model_proto.SerializeToString()


def test_an_exported_set_policy_drives_as_it_does_in_pytorch(tmp_path):
    network, model = SetPolicy(), exported(12)

    def policy(seen):
        return network(**{key: torch.tensor(value) for key, value in seen.items()}).argmax(1)

    config = ["storm", {"max_frames": 400}]
    in_python = xworld.evaluate(policy, config=[*config, OBJECTS, {"max_objects": 12}], episodes=16)
    in_server = xworld.evaluate(model, config=config, episodes=16, out=tmp_path / "run")
    assert in_server.summary.score.mean == in_python.summary.score.mean
    assert in_server.summary.totals.steer > 0
    with running_server("--allow-onnx", env=program_environment()) as server:
        envs = xworld.VectorEnv(4, opponents=[model], address=server.address)
        envs.reset(seed=0)
        assert envs.rollout(model, 5).observations.shape == (6, 4, 104)
        envs.close()
