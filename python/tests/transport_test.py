"""Shared memory, replies and compression all give the same arrays."""

import os

import numpy as np
import pytest
from helpers import assert_same

import xworld

CONFIG = {"observation": "both", "max_frames": 20}


def play(envs):
    dice = np.random.default_rng(0)
    results = [envs.reset(seed=0)]
    envs.send(dice.integers(36, size=envs.num_envs))
    for _ in range(12):
        envs.send(dice.integers(36, size=envs.num_envs))
        results.append(envs.recv())
    results.append(envs.recv())
    results.append(envs.reset(options={"reset_mask": np.arange(envs.num_envs) % 2 == 0}))
    envs.close()
    return results


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("games", [1, 100])
def test_every_transport_gives_the_same_arrays_which_outlive_the_env(make, games, mode):
    expected = play(make(games, CONFIG, autoreset_mode=mode))
    assert_same(play(xworld.VectorEnv(games, CONFIG, autoreset_mode=mode)), expected)
    compressed = play(make(games, CONFIG, autoreset_mode=mode, compress=True))
    assert_same(compressed, expected)
    assert all(array.flags.writeable for array in compressed[-2][0].values())


def test_shared_memory_is_used_has_no_name_and_goes_with_its_env():
    def mappings():
        with open("/proc/self/maps") as maps:
            return sum("memfd:xworld" in line for line in maps)

    before, names = mappings(), os.listdir("/dev/shm")
    envs = xworld.VectorEnv(2)
    kept, _ = envs.reset()
    assert (mappings(), os.listdir("/dev/shm")) == (before + 1, names)
    envs.close()
    assert mappings() == before
    assert np.isfinite(kept).all()
