"""Steps under JAX are those of plain stepping. jax_test.py runs this where JAX is installed."""

import contextlib

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import THROTTLE, assert_same

import xworld

STEPS = 24


@pytest.fixture(params=["private", "remote"])
def pair(request, address):
    """Makes two envs that have been reset alike. Their episodes end at different steps."""
    server = {"threads": 1} if request.param == "private" else {"address": address}
    with contextlib.ExitStack() as stack:

        def make_one(games, config, kind, **kwargs):
            envs = kind(games, [{"max_frames": 40}, config or {}], **server, **kwargs)
            stack.callback(envs.close)
            envs.configure({"max_frames": 28}, games=[1])
            envs.reset(seed=[2**64 - 1 - 2**33 * game for game in range(games)])
            return envs

        yield lambda games=3, config=None, kind=xworld.VectorEnv, **kwargs: [
            make_one(games, config, kind, **kwargs) for _ in range(2)
        ]


def random_actions(envs, steps=STEPS):
    envs.action_space.seed(0)
    return np.stack([envs.action_space.sample() for _ in range(steps)])


def in_jax_form(envs, step):
    """Turns what `envs.step` gave into what the docs say that JAX gets."""

    def told(info):
        info = {key: value for key, value in info.items() if not key.startswith(("_", "final"))}
        if "episode_seed" in info:
            seeds = info["episode_seed"]
            info["episode_seed"] = np.stack([seeds % 2**32, seeds >> 32], -1).astype(np.uint32)
        if "score" in info and not jax.config.jax_enable_x64:
            info["score"] = info["score"].astype(np.float32)
        return info

    *rest, info = step
    form = told(info)
    if envs.autoreset_mode == gymnasium.vector.AutoresetMode.SAME_STEP:
        blank = jax.tree.map(lambda column: np.zeros_like(column[0]), rest[0])
        finals = [blank if x is None else x for x in info.get("final_obs", [None] * envs.num_envs)]
        form["final_obs"] = jax.tree.map(lambda *rows: np.stack(rows), *finals)
        form["final_info"] = told(info.get("final_info") or jax.tree.map(np.zeros_like, info))
    return (*rest, form)


def assert_steps(actual, plain, actions):
    """`actual` is stacked over the steps."""
    steps = [in_jax_form(plain, plain.step(each)) for each in actions]
    assert_same(jax.tree.map(np.asarray, actual), jax.tree.map(lambda *x: np.stack(x), *steps))


def scan(envs, actions):
    handle, _, _, step = envs.xla()
    return jax.jit(lambda handle, actions: jax.lax.scan(step, handle, actions))(handle, actions)[1]


CAMERA = {"width": 32, "height": 16}
KINDS = {
    "state": {},
    "version 1": {"config": {"observation_version": 1, "observation_dtype": "float16"}},
    "pixels": {"config": {"observation": "pixels", "camera": CAMERA}},
    "both": {"config": {"observation": "both", "camera": CAMERA}, "autoreset_mode": "SameStep"},
    "objects": {"config": {"observation": "objects"}},
    "continuous": {"config": {"action": "continuous"}, "autoreset_mode": "SameStep"},
    "terms": {"config": {"cost": {"near": 1}}, "info_keys": ["terms", "cost"]},
    "no info": {"info_keys": [], "autoreset_mode": "SameStep"},
    "opponents": {"opponents": ["scripted"]},
    "race": {"kind": xworld.RaceEnv, "players": 3},
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_scan_equals_plain_stepping(pair, kind):
    traced, plain = pair(**KINDS[kind])
    actions = random_actions(plain)
    results = scan(traced, actions)
    assert results[3].any()
    assert_steps(results, plain, actions)


def test_a_large_batch_does_not_wait_for_jaxs_own_threads(pair):
    traced, plain = pair(40_000, {"action": "continuous"})
    actions = random_actions(plain, 3)
    assert_steps(scan(traced, actions), plain, actions)


@pytest.mark.parametrize("wide", [False, True])
def test_a_seed_keeps_its_64_bits_and_a_score_as_many_as_jax_has(pair, wide):
    traced, plain = pair(autoreset_mode="SameStep")
    actions = random_actions(plain)
    with jax.enable_x64(wide):
        results = scan(traced, actions)
        assert results[4]["score"].dtype == ("float64" if wide else "float32")
        assert_steps(results, plain, actions)
    seeds = np.asarray(results[4]["episode_seed"]).view(np.uint64)[..., 0]
    assert seeds[0].tolist() == [2**64 - 1 - 2**33 * game for game in range(3)]


def test_steps_are_not_dropped_merged_or_reordered(pair):
    """No result is used, the handle is not passed on, and later actions are ready sooner."""
    traced, plain = pair()
    handle, _, _, step = traced.xla()

    @jax.jit
    def run(zeros):
        same = jnp.full(3, THROTTLE)
        step(handle, (zeros @ zeros).sum().astype(int) + jnp.full(3, 6))
        step(handle, same)
        step(handle, same)
        jax.lax.fori_loop(0, 2, lambda _, __: step(handle, jnp.full(3, 8)) and None, None)
        jax.lax.cond(zeros[0, 0] > 0, lambda: step(handle, same) and None, lambda: None)

    zeros = jnp.zeros((300, 300))
    run.lower(zeros).compile()
    assert traced.get_state() == plain.get_state()
    run(zeros)
    jax.effects_barrier()
    for action in (6, THROTTLE, THROTTLE, 8, 8):
        plain.step([action] * 3)
    assert traced.get_state() == plain.get_state()


def test_results_outlast_later_steps(pair):
    """These observations are large enough to be lent from a private server's shared memory."""
    traced, plain = pair(1024)
    handle, _, _, step = traced.xla()
    actions = random_actions(plain)
    kept = [step(handle, each)[1] for each in actions]
    assert_steps(jax.tree.map(lambda *steps: np.stack(steps), *kept), plain, actions)


def test_send_and_recv_keep_two_steps_in_flight(pair):
    traced, plain = pair()
    handle, recv, send, _ = traced.xla()
    actions = random_actions(plain)
    handle = send(handle, actions[0])
    results = jax.lax.scan(lambda handle, each: recv(send(handle, each)), handle, actions[1:])[1]
    assert_steps(results, plain, actions[:-1])
    assert_same(traced.recv(), plain.step(actions[-1]))


def test_bfloat16_actions(pair):
    traced, plain = pair(config={"action": "continuous"})
    actions = jnp.asarray(random_actions(plain), jnp.bfloat16)
    assert_steps(scan(traced, actions), plain, np.asarray(actions, np.float32))


def test_a_refusal_names_its_cause_and_changes_nothing(pair):
    traced, plain = pair()
    handle, recv, _, step = traced.xla()
    with pytest.raises(xworld.RequestError, match=r"shape \(3,\), not \(4,\)"):
        step(handle, jnp.zeros(4, int))
    for actions, cause in (([0, 36, 0], "game 1: .*36"), ([0.5] * 3, "must be integers")):
        with pytest.raises(jax.errors.JaxRuntimeError, match=cause):
            jax.block_until_ready(step(handle, jnp.array(actions)))
    with pytest.raises(jax.errors.JaxRuntimeError, match="no step is in flight"):
        jax.block_until_ready(recv(handle))
    with pytest.raises(ValueError, match="vmap"):
        jax.vmap(step, (None, 0))(handle, jnp.zeros((2, 3), int))
    actions = random_actions(plain)
    assert_steps(scan(traced, actions), plain, actions)

    traced.send_rollout("scripted", 2)
    with pytest.raises(jax.errors.JaxRuntimeError, match="was a rollout"):
        jax.block_until_ready(recv(handle))
    traced.close()
    with pytest.raises(jax.errors.JaxRuntimeError, match="the env is closed"):
        jax.block_until_ready(step(handle, actions[0]))


def test_it_needs_a_reset_first(make):
    with pytest.raises(gymnasium.error.ResetNeeded):
        make(2).xla()
