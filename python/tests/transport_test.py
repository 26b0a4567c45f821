"""Shared memory, replies and compression all give the same arrays."""

import os
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import assert_same, run_python

import xworld
from xworld._client import tensors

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
def test_every_transport_gives_the_same_arrays_which_outlive_the_env(
    make, games, mode, monkeypatch
):
    monkeypatch.setattr(tensors, "_decompress", spy := Mock(wraps=tensors._decompress))
    expected = play(make(games, CONFIG, autoreset_mode=mode))
    assert_same(play(xworld.VectorEnv(games, CONFIG, autoreset_mode=mode)), expected)
    compressed = play(make(games, CONFIG, autoreset_mode=mode, compress=True))
    assert spy.called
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


def test_large_observations_are_safe_to_keep_in_any_form_and_number(make):
    envs, twin = xworld.VectorEnv(2000), make(2000)
    envs.reset(seed=0)
    twin.reset(seed=0)
    forms = [
        lambda a: a,
        lambda a: a[::2].T[1:],
        memoryview,
        np.from_dlpack,
        np.ma.asarray,
        np.copy,
    ]
    kept, expected = [], []
    for step in range(60):
        actions = np.full(2000, step % 9)
        kept.append(forms[step % 6](envs.step(actions)[0]))
        expected.append(np.array(forms[step % 6](twin.step(actions)[0])))
        if step < 40 and step % 7 != 0:
            kept.pop()
            expected.pop()
    envs.close()
    assert_same([np.array(each) for each in kept], expected)


def test_a_forked_child_keeps_the_observations_that_its_parent_drops():
    printed = run_python(
        """
        import os, xworld
        envs = xworld.VectorEnv(2000)
        seen, _ = envs.reset()
        copy, (wait, go) = seen.copy(), os.pipe()
        if os.fork() == 0:
            os.read(wait, 1)
            print((seen == copy).all(), flush=True)
            os._exit(0)
        for _ in range(5):
            seen = envs.step([7] * 2000)[0]
        os.write(go, b"!")
        os.wait()
        """
    )
    assert printed == "True\n"


@pytest.mark.parametrize("closed", [False, True])
def test_a_forked_child_changes_only_its_own_observations(closed):
    printed = run_python(
        f"""
        import os, xworld
        envs = xworld.VectorEnv(2000)
        seen, _ = envs.reset()
        copy = seen.copy()
        if {closed}:
            envs.close()
        if os.fork() == 0:
            seen[:] = 5
            os._exit(0)
        os.wait()
        print((seen == copy).all())
        """
    )
    assert printed == "True\n"


def test_large_requests_and_replies_in_flight_do_not_block_each_other():
    games = 100_000
    envs = xworld.VectorEnv(games, {"max_frames": 4}, autoreset_mode="SameStep")
    envs.reset()
    for _ in range(2):
        envs.send(np.full(games, 7))
    assert [envs.recv()[4]["_final_obs"].all() for _ in range(2)] == [True, True]
    envs.close()
