"""Shared memory, replies and compression all give the same arrays."""

import contextlib
import os
import queue
import tracemalloc
from unittest.mock import Mock

import grpc
import numpy as np
import pytest
from helpers import assert_same, run_python, running_server, status_of, wait_until

import xworld
from xworld import _messages as pb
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


@pytest.mark.parametrize("remote", [False, True])
def test_large_results_stay_the_callers_own_while_dropped_ones_are_used_again(address, remote):
    envs = xworld.VectorEnv(512, address=address if remote else None)
    envs.reset(seed=0)
    first = envs.rollout("scripted", 16)
    kept, expected = first.observations[3, 5:], first.observations[3, 5:].copy()
    place = first.observations.ctypes.data
    del first
    places = set()
    for _ in range(6):
        observations = envs.rollout("scripted", 16).observations
        observations += 1
        places.add(observations.ctypes.data)
    assert_same(kept, expected)
    assert place not in places
    assert len(places) == 2
    envs.close()


@pytest.mark.parametrize("remote", [False, True])
def test_a_rollout_takes_little_more_memory_than_its_arrays(address, remote):
    # How much gRPC holds in buffers of its own depends on the load, so this counts Python's.
    with contextlib.closing(xworld.VectorEnv(2048, address=address if remote else None)) as envs:
        envs.reset(seed=0)
        tracemalloc.start()
        try:
            played = envs.rollout("throttle", 200)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert 1 <= peak / played.observations.nbytes < 1.5


def test_the_server_plays_the_next_rollout_while_a_detached_reply_waits():
    options = [("grpc.http2.bdp_probe", 0)]
    with running_server() as server, grpc.insecure_channel(server.address, options) as channel:
        outbox = queue.SimpleQueue()
        stream = channel.stream_stream("/xworld.v1.Environment/Stream")
        messages = stream(iter(outbox.get, None), metadata=[("xworld-detach", "1")])
        outbox.put(pb.Request(create={"num_envs": 1000}).SerializeToString())
        batch = pb.Response.FromString(next(messages)).created.batch
        rollout = {"batch": batch, "agent": {"name": "throttle"}, "steps": 50}
        for _ in range(2):
            outbox.put(pb.Request(rollout=rollout).SerializeToString())
        outbox.put(None)
        wait_until(lambda: int(status_of(server)["steps"]) == 100_000)
        for _ in range(2):
            first = next(messages)
            end = 5 + int.from_bytes(first[1:5], "little")
            sizes = pb.Response.FromString(first[5:end]).results.detached_bytes
            assert sizes[0] == 51 * 1000 * 104 * 4
            lacking = end + sum(sizes) - len(first)
            while lacking > 0:
                lacking -= len(next(messages))
            assert lacking == 0
        assert list(messages) == []


def test_packed_states_are_the_same_states_and_a_bad_one_changes_nothing(make):
    envs, twin = make(6, "varied"), make(6)
    envs.configure("storm", [1, 2, 5])
    envs.reset(seed=0)
    envs.rollout("scripted", 30)
    states, packed = envs.get_state(), envs.get_state(packed=True)
    assert [pb.GameState.FromString(each) for each in packed] == states
    assert [state.config.extra for state in states] == [False, True, True, False, False, True]
    twin.reset(seed=1)
    twin.set_state([*packed[:3], *states[3:]])
    assert twin.get_state() == states
    for bad, cause in [(packed[0][:-1], "game 4: .*corrupt"), (b"\xf8\x7f\x01", "unknown")]:
        with pytest.raises(xworld.RequestError, match=cause):
            twin.set_state({0: packed[1], 4: bad})
    assert twin.get_state() == states
