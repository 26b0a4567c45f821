"""Rollouts, and the float16 observations that save their line."""

import contextlib
import pickle

import numpy as np
import pytest
from helpers import THROTTLE, assert_same, running_server, status_of, wait_until
from relay import Relay

import xworld
from xworld import _messages as pb

SHORT = {"max_frames": 70}
BOTH = {"observation": "both", "camera": {"width": 24, "height": 16}}
HALF = {"observation_dtype": "float16"}


def network(spec, bias=None, seed=0):
    """With a `bias`, its outputs are just that."""
    outputs = spec.action.shape[0] if spec.action.shape else 36
    weight = np.random.default_rng(seed).normal(size=(outputs, 104))
    layer = (weight, np.zeros(outputs)) if bias is None else (0 * weight, bias)
    return xworld.pack_weights([layer], spec)


def rows(observations, index):
    if isinstance(observations, dict):
        return {key: part[index] for key, part in observations.items()}
    return observations[index]


def started(make, *args, **kwargs):
    envs = make(*args, **kwargs)
    envs.reset(seed=0)
    return envs


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    "config", [{}, HALF, {"action": "continuous"}, BOTH | HALF], ids=lambda config: str(config)
)
def test_a_rollout_is_exactly_its_steps(make, mode, config, tmp_path):
    envs, twin = (make(9, SHORT | config, autoreset_mode=mode, compress=c) for c in (True, False))
    envs.record(tmp_path / "rolled")
    twin.record(tmp_path / "stepped")
    envs.reset(seed=0)
    first, _ = twin.reset(seed=0)
    r = envs.rollout(network(envs.batch_spec), 40, temperature=0.7)

    assert_same(rows(r.observations, 0), first)
    episodes = iter(enumerate(r.episodes))
    for t, actions in enumerate(r.actions):
        *results, info = twin.step(actions)
        mine = [rows(r.observations, t + 1), r.rewards[t], r.terminated[t], r.truncated[t]]
        assert_same(mine, results)
        assert_same(rows(r.info, t), {key: info[key] for key in r.info})
        for game in np.flatnonzero(r.terminated[t] | r.truncated[t]):
            (i, episode), last = next(episodes), info.get("final_info", info)
            assert episode.episode_seed == last["episode_seed"][game]
            assert (episode.score, episode.ending) == (last["score"][game], last["ending"][game])
            if mode == "SameStep":
                assert_same(rows(r.final_observations, i), info["final_obs"][game])
                assert r.final_info["frame"][i] == episode.last_frame
    assert next(episodes, None) is None
    assert len(r.episodes) >= 18
    assert (r.final_observations is None) == (mode == "NextStep")
    assert envs.get_state() == twin.get_state()

    def replays(name):
        return sorted(path.read_bytes() for path in (tmp_path / name).iterdir())

    assert len(replays("rolled")) == len(r.episodes)
    envs.stop_recording()
    twin.stop_recording()
    assert replays("rolled") == replays("stepped")


@pytest.mark.parametrize("agent", ["random", "scripted", "trained", "planner"])
def test_a_greedy_rollout_takes_the_agents_advice_whatever_the_env_shows(make, agent):
    twin = started(make, 3)
    envs = started(make, 3, BOTH | {"observation": "pixels"}, info_keys=["score"])
    r = envs.rollout(agent, 12)
    for actions in r.actions:
        assert_same(actions, twin.advise(agent))
        twin.step(actions)
    assert list(r.info) == ["score"]
    assert r.observations.shape == (13, 3, 16, 24, 3)
    assert not r.log_probs.any()


def test_draws_depend_on_neither_the_batch_nor_how_it_is_cut(make):
    whole = started(make, 70).rollout("trained", 20, temperature=2)
    with contextlib.closing(xworld.VectorEnv(2, threads=1)) as envs:
        envs.reset(seed=[69, 3])
        parts = [envs.rollout("trained", steps, temperature=2) for steps in (1, 19)]
    for name in ("actions", "log_probs"):
        joined = np.concatenate([getattr(part, name) for part in parts])
        assert_same(joined, getattr(whole, name)[:, [69, 3]])
    assert len(np.unique(whole.actions[0])) > 1


def test_discrete_actions_follow_the_softmax(make):
    envs = started(make, 1000)
    scores = np.linspace(-3, 3, 36)
    scores[5] = -1e30
    r = envs.rollout(network(envs.batch_spec, scores), 50, temperature=2)
    wanted = np.exp(scores / 2) / np.exp(scores / 2).sum()
    np.testing.assert_allclose(np.exp(r.log_probs), wanted[r.actions], rtol=1e-5)
    expected = wanted * r.actions.size
    counts = np.bincount(r.actions.ravel(), minlength=36)
    assert (abs(counts - expected) <= 4 * np.sqrt(expected)).all()
    assert abs(np.corrcoef(r.actions[1:].ravel(), r.actions[:-1].ravel())[0, 1]) < 0.02


def test_continuous_actions_get_gaussian_noise(make):
    envs = started(make, 1000, {"action": "continuous"})
    means = np.array([0.1, 0.9, -2, 0])
    r = envs.rollout(network(envs.batch_spec, means), 20, temperature=0.5)
    noise = (r.actions - means) / 0.5
    density = (-(noise**2) / 2 - np.log(0.5 * np.sqrt(2 * np.pi))).sum(-1)
    np.testing.assert_allclose(r.log_probs, density, atol=1e-4)
    flat = noise.reshape(-1, 4)
    np.testing.assert_allclose(flat.mean(0), 0, atol=0.03)
    np.testing.assert_allclose(np.cov(flat.T), np.eye(4), atol=0.04)
    assert (abs(flat) > 2).mean() == pytest.approx(0.0455, abs=0.004)


def test_halves_are_the_floats_rounded_and_agents_see_those(make):
    halves, floats = started(make, 300, HALF), started(make, 300)
    assert halves.single_observation_space.dtype == np.float16
    for _ in range(60):
        actions = floats.advise()
        seen, exact = halves.step(actions)[0], floats.step(actions)[0]
        assert_same(seen, exact.astype(np.float16))
    assert seen in halves.observation_space
    weight = np.zeros((4, 104))
    weight[range(4), np.argsort(-exact.std(0))[:4]] = 1
    envs = started(make, 300, HALF | {"action": "continuous"})
    echo = xworld.pack_weights([(weight, np.zeros(4))], envs.batch_spec)
    r = envs.rollout(echo, 30)
    assert (r.actions == r.observations[:-1].astype(np.float64) @ weight.T).all()
    assert (envs.advise(echo) == r.observations[-1].astype(np.float64) @ weight.T).all()
    with pytest.raises(xworld.RequestError, match="observation_dtype is fixed at FLOAT16"):
        halves.configure({"observation_dtype": "float32"})
    assert_same(floats.set_state(halves.get_state()), exact)
    assert_same(pickle.loads(pickle.dumps(halves)).step(actions), halves.step(actions))


def test_rollouts_and_steps_in_flight_happen_once_on_a_bad_line(make, address):
    twin = started(make, 16, SHORT)
    agents = [network(twin.batch_spec, seed=seed) for seed in range(3)]
    actions = np.full(16, THROTTLE)
    with (
        Relay(address, faults=30, mean_gap=60_000) as relay,
        contextlib.closing(xworld.VectorEnv(16, SHORT, address=relay.address)) as envs,
    ):
        envs.reset(seed=0)
        turn = 0
        while relay.done.total() < 30:
            agent = agents[(turn := turn + 1) // 2 % 3]
            envs.send_rollout(agent, 8, temperature=1)
            envs.send(actions)
            assert_same(vars(envs.recv()), vars(twin.rollout(agent, 8, temperature=1)))
            assert_same(envs.recv(), twin.step(actions))
        assert relay.connections > 5


def test_an_agent_travels_once_and_a_refused_one_is_not_taken_as_known(make):
    envs, twin = started(make, 2), started(make, 2)
    first, second = (network(envs.batch_spec, seed=seed) for seed in range(2))
    pending = envs._batch.session.connection.pending
    envs.send_rollout(first, 1)
    envs.send_rollout(first, 1)
    assert [len(data) > len(first) for data, _ in pending] == [True, False]
    with pytest.raises(xworld.RequestError, match="in flight already"):
        envs.send_rollout(second, 1)
    envs.recv(), envs.recv(), twin.rollout(first, 2)
    with pytest.raises(xworld.RequestError, match="steps must be"):
        envs.rollout(second, 0)
    assert_same(envs.rollout(second, 5).actions, twin.rollout(second, 5).actions)


def test_a_bad_rollout_is_refused_and_changes_nothing(make, tmp_path):
    envs = started(make, 64)
    before = envs.get_state()
    huge = xworld.pack_weights(
        [(np.full((2, 104), 3e38), np.full(2, 3e38)), (np.tile([3e38, -3e38], (36, 1)), [0] * 36)],
        envs.batch_spec,
    )
    for agent, steps, temperature, cause in [
        ("nobody", 1, 0, "unknown agent 'nobody'"),
        (tmp_path / "absent.xww", 1, 0, "absent.xww"),
        (b"", 1, 0, "an agent is"),
        (len, 1, 0, "an agent is"),
        (b"junk", 1, 0, "not an XWorld weights file"),
        (huge, 1, 0, "NaN"),
        ("trained", 1.5, 0, "steps must be an integer"),
        ("trained", 1, -1, "temperature must be between"),
        ("trained", 1, np.nan, "temperature must be between"),
        ("trained", 1, "hot", "temperature must be a number"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            envs.rollout(agent, steps, temperature=temperature)
    with pytest.raises(xworld.ServerError, match=r"could pass 2 GB.*at most 52,?\d{3} steps"):
        envs.rollout("trained", 1_000_000)
    with pytest.raises(xworld.RequestError, match="unknown agent"):
        make(1)._batch.session.rollout(pb.RolloutRequest(steps=1))
    assert envs.get_state() == before
    with pytest.raises(xworld.RequestError, match="needs autoreset"):
        started(make, 1, autoreset_mode="Disabled").rollout("trained", 1)


def test_a_rollout_counts_toward_the_servers_memory():
    with running_server("--max-memory=64") as server:
        with contextlib.closing(xworld.VectorEnv(256, address=server.address)) as envs:
            envs.reset()
            with pytest.raises(xworld.ServerError, match="--max-memory"):
                envs.rollout("throttle", 1000)
            for _ in range(5):
                assert envs.rollout("throttle", 128).rewards.shape == (128, 256)
        wait_until(lambda: status_of(server)["reserved_bytes"] == 0)
