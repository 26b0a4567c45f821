"""Other libraries' arrays, sequences and mappings work wherever lists and dicts do."""

import collections
import types

import numpy as np
import pytest
import torch
from helpers import THROTTLE, assert_same

import xworld


class OnlyAnArray:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values, dtype)


def column(values):
    return torch.tensor(values)[:, None]


def scalars(values):
    return list(torch.tensor(values))


def objects(values):
    return np.array(values, object)


SEQUENCES = [column, objects, torch.tensor, np.array, OnlyAnArray, collections.deque, scalars]


@pytest.mark.parametrize("kind", [*SEQUENCES, iter])
@pytest.mark.parametrize("games", [[False, True], [1]])
def test_games(make, kind, games):
    envs = make(2, render_size=torch.tensor([16, 16]))
    envs.configure(tag=torch.tensor(5), games=kind(games))
    assert envs.reset()[1]["tag"].tolist() == [0, 5]
    assert [state.tag for state in envs.get_state(kind(games))] == [5]
    assert envs.render_games(kind(games)).shape == (1, 16, 16, 3)


@pytest.mark.parametrize("kind", SEQUENCES)
def test_seeds_masks_actions_and_configs(make, kind):
    envs = make(2, {"rivals": torch.tensor(3), "reward": types.MappingProxyType({"fall": -1})})
    lists = make(2, {"rivals": 3, "reward": {"fall": -1}})
    assert_same(envs.reset(seed=kind([3, 4])), lists.reset(seed=[3, 4]))
    assert_same(envs.step(kind([7, 8])), lists.step([7, 8]))
    assert_same(
        envs.reset(seed=torch.tensor(9), options={"reset_mask": kind([True, False])}),
        lists.reset(seed=9, options={"reset_mask": [True, False]}),
    )
    assert envs.np_random_seed == 9


def test_sequences_of_states_configs_and_channels(make):
    channels = {"camera": {"channels": collections.UserList(["grey", "depth"])}}
    envs = make(2, collections.deque(["rain", {"observation": "pixels"}, channels]))
    assert envs.single_observation_space.shape == (64, 64, 2)
    states = envs.get_state()
    envs.set_state(np.array(states[::-1]))
    assert envs.get_state() == states[::-1]
    envs.set_state(types.MappingProxyType({torch.tensor(0): states[0]}))
    assert envs.get_state() == [states[0]] * 2


def test_a_column_of_discrete_actions(make, address):
    envs, flat = make(2), make(2)
    for each in (envs, flat):
        each.reset(seed=0)
    assert_same(envs.step(column([7, 8])), flat.step([7, 8]))
    with xworld.Env(address=address) as env:
        env.reset()
        assert env.step([THROTTLE])[4]["frame"] == 4
    reports = [
        xworld.evaluate(lambda seen, shape=shape: np.full(shape, 7), episodes=5, num_envs=3)
        for shape in ((3, 1), 3)
    ]
    assert_same(reports[0].scores, reports[1].scores)


def test_what_numpy_cannot_convert_is_refused_by_name(make):
    envs = make(1, {"action": "continuous"})
    envs.reset()
    with pytest.raises(xworld.RequestError, match=r"actions must be an array.*detach"):
        envs.step(torch.zeros(1, 4, requires_grad=True))
