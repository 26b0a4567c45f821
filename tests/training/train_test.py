"""What `xworld.train` learns, and that its seed fixes every byte."""

import hashlib
import os

import numpy as np
import pytest
from helpers import ROOT, XWORLD, run, running_server
from relay import Relay

import xworld

SHORT = {"max_frames": 600}
# These change only with the learner's arithmetic or recipe, and the built-ins must then be remade.
GOLDEN = {
    "default": ({}, "ff051cb77e60cb30"),
    "race": (
        {"config": [SHORT, {"action": "continuous"}], "opponents": ["self", "scripted"]},
        "96411efedd694b76",
    ),
}


@pytest.fixture
def train(address):
    return lambda **arguments: xworld.train(**{"steps": 40_000, "address": address} | arguments)


def actions_of(make, agent, config=None):
    envs = make(64, config)
    envs.reset(seed=0)
    return envs.rollout(agent, 100).actions


def test_a_short_run_drives_better_than_the_scripted_agent(train, address):
    trained = train(steps="3M", checkpoints=1)
    score = xworld.evaluate(trained.agent, episodes=64, address=address).summary.score.mean
    assert score > 58_000
    assert trained.steps == trained.curve["steps"][-1] >= 3_000_000
    assert trained.policy is None
    first = xworld.evaluate(trained.agent, episodes=16, config="storm", address=address)
    assert trained.scores["storm"] == pytest.approx(first.summary.score.mean)


@pytest.mark.parametrize(
    ("config", "learner"),
    [
        ({"action": "continuous"}, {}),
        ({"observation_version": 0, "observation_dtype": "float16"}, {}),
        (["varied", {"frame_skip": 8}], {}),
        ({"reward": {"progress": 2, "contact": -1000, "fall": -1000}}, {}),
        ({}, {"optimizer": "adam", "learning_rate": 0.003}),
        ({}, {"mirror": False, "hidden": [33, 33]}),
        ({}, {"activation": "tanh"}),
        ({}, {"sample_share": 1, "epochs": 2, "minibatches": 2, "hidden": [32, 32]}),
    ],
)
def test_other_configs_and_settings_learn_too(train, config, learner):
    (score,) = train(config=config, learner=learner, steps="1M", checkpoints=1).scores.values()
    assert score > 4000  # Holding the throttle scores 1,300.


@pytest.mark.parametrize("name", GOLDEN)
def test_a_seed_fixes_every_byte_on_any_threads_and_simd_target(name, monkeypatch):
    arguments, golden = GOLDEN[name]
    for threads, target in [(1, ""), (3, "EMU128")]:
        monkeypatch.setenv("XWORLD_SIMD", target)
        agent = xworld.train(steps=100_000, seed=7, threads=threads, **arguments).agent
        assert hashlib.sha256(agent).hexdigest()[:16] == golden


def test_each_of_many_runs_is_what_it_would_be_alone(train):
    runs = train(seed=4, seeds=2, sweep={"learner.hidden": [[8], [8, 8]], "rivals": [0]})
    assert [(each.point["learner.hidden"], each.seed) for each in runs] == [
        ("[8]", 4),
        ("[8]", 5),
        ("[8,8]", 4),
        ("[8,8]", 5),
    ]
    assert len({each.agent for each in runs}) == 4
    mix = [[world, {"rivals": 0}] for world in ("storm", "storm", "storm", "normal")]
    assert train(seed=5, mix=mix, learner={"hidden": [8, 8]}).agent == runs[3].agent


def test_a_cut_line_changes_nothing(train, address, tmp_path):
    with Relay(address, faults=5, mean_gap=100_000) as relay:
        far = train(address=relay.address, out=tmp_path / "run")
        assert relay.done.total() == 5
    assert far.policy.read_bytes() == far.agent == train().agent


def test_the_mirror_steers_the_other_way_in_a_mirrored_world(train, make, tmp_path):
    names = list(make(1, {"observation_version": 1}).observation_names)
    x = np.random.default_rng(0).normal(size=len(names))
    mirrored = x * [
        -1 if n in {"x", "vx", "heading_sin", "yaw_rate", "wobble"} else 1 for n in names
    ]
    mirrored[32:] = x[32:].reshape(3, 16)[:, ::-1].ravel()

    def difference(mirror):
        policy = train(learner={"mirror": mirror}, out=tmp_path / str(mirror)).policy
        values = np.stack([x, mirrored])
        for i, (weight, bias) in enumerate(xworld.load_weights(policy)):
            values = (np.maximum(values, 0) if i else values) @ weight.T + bias
        return np.abs(values[0].reshape(12, 3) - values[1].reshape(12, 3)[:, ::-1]).max()

    assert difference(True) < 1e-3 < difference(False)


@pytest.mark.parametrize("config", [{}, {"action": "continuous"}])
def test_a_start_that_learns_nothing_drives_as_its_file_does(train, make, config):
    first = train(config=config, steps=200_000).agent
    still = train(start=first, learner={"learning_rate": 0, "muon_rate": 0}).agent
    before, after = (actions_of(make, agent, config)[:10] for agent in (first, still))
    np.testing.assert_allclose(after, before, atol=1e-3)


def test_a_policy_of_an_earlier_release_can_go_on(train, address):
    old = ROOT / "tests/fixtures/policy.xww"
    assert train(start=old, config=SHORT).agent != old.read_bytes()


def test_self_play_keeps_what_its_start_could_do(train):
    raced = train(start="trained", opponents=["self", "scripted"], steps=400_000, config="normal")
    assert xworld.evaluate(raced.agent, episodes=32).summary.score.mean > 68_000
    assert 0 <= np.nanmean(raced.curve["win_rate"]) <= 1


def test_scenarios_teach_what_they_hold(train, address):
    def survival(agent):
        (report,) = xworld.evaluate(agent, starts="gap", episodes=32, address=address).values()
        return report.summary.endings.time_limit / 32

    drilled = train(starts="gap", steps=1_000_000, checkpoints=1)
    assert survival(drilled.agent) > 0.9 > survival(train(config="practice").agent)


def test_a_run_that_diverges_says_so_and_keeps_a_policy_that_runs(train, address, tmp_path):
    wild = {"optimizer": "adam", "hidden": [64] * 8}
    with pytest.warns(RuntimeWarning, match="diverged at .* keeps its policy of"):
        sound, broken = train(
            learner=wild, sweep={"learner.learning_rate": [0.001, 1000]}, out=tmp_path / "runs"
        )
    assert not sound.diverged
    assert broken.steps < sound.steps
    assert all(np.isfinite(weight).all() for weight, _ in xworld.load_weights(broken.policy))
    xworld.evaluate(broken.policy, episodes=1, address=address)
    flags = ["--set=learner.learning_rate=1000", "--set=learner.optimizer=adam", "--steps=100k"]
    failed = run(XWORLD, "train", *flags, "--out", tmp_path / "run", ok=False)
    assert "1 of 1 runs diverged" in failed.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"learner": {"lr": 1}}, "learner: unknown key 'lr'; the keys are hidden"),
        ({"learner": {"discount": 1.5}}, "learner: discount must be between 0 and 1"),
        ({"learner": {"hidden": [63]}}, "hidden must be even"),
        ({"learner": {"num_envs": 100}}, "num_envs must be a multiple of 64"),
        ({"learner": {"optimizer": "sgd"}}, "optimizer must be one of muon, adam"),
        ({"learner": ["hidden"]}, "learner must be a dict"),
        ({"sweep": {"learner.clip": [0.1, -1]}}, "learner.clip=-1: learner: clip must be"),
        ({"sweep": {"learner.clip": [0.1, 0.10]}}, "one run twice"),
        ({"sweep": {"steps": [1, 2]}}, "and the learner's as learner.KEY"),
        ({"sweep": {"reward": [{"near": -1}]}}, "by itself"),
        ({"seed": 2**64 - 1, "seeds": 2}, "the first seed"),
        ({"steps": "many"}, "steps must be a whole number"),
        ({"steps": 0}, "steps must be a whole number"),
        ({"seeds": 1001}, "seeds must be between 1 and 1000"),
        ({"config": {"observation": "pixels"}}, "PyTorch example"),
        ({"config": {"players": 3}}, "a race needs opponents"),
        ({"config": "storm", "mix": ["rain"]}, "not both"),
        ({"mix": ["storm", {"frame_skip": 2}]}, "world 2 does not mix with storm"),
        ({"start": "scripted"}, "only from an .xww file"),
        ({"start": "trained", "learner": {"hidden": [8]}}, "the start's weights"),
        ({"start": "trained", "config": {"frame_skip": 1}}, "frame_skip is 1 in the config"),
        ({"opponents": ["nobody"]}, "unknown agent 'nobody'"),
        ({"opponents": "self", "starts": "gap"}, "a scenario has one player"),
        ({"learner": {"cost_limit": 1}}, "cost_limit needs a config with a cost"),
        ({"suite": "standard-v9"}, "standard-v0"),
    ],
)
def test_a_bad_setting_is_refused_by_name_and_leaves_nothing(train, tmp_path, arguments, cause):
    with pytest.raises(xworld.RequestError, match=cause):
        train(out=tmp_path / "run", **arguments)
    assert os.listdir(tmp_path) == []


def test_the_servers_limits_hold_and_runs_take_turns_within_them(tmp_path):
    with running_server("--max-games=800", "--threads=4") as server:
        common = {"steps": 40_000, "address": server.address}
        with pytest.raises(xworld.ServerError, match="--max-games"):
            xworld.train(learner={"num_envs": 640}, out=tmp_path / "run", **common)
        assert os.listdir(tmp_path) == []
        assert len(xworld.train(seeds=3, learner={"num_envs": 192}, **common)) == 3
    with running_server("--max-memory=200") as server:
        large = {"num_envs": 4096, "horizon": 1024}
        with pytest.raises(xworld.ServerError, match="--max-memory"):
            xworld.train(learner=large, address=server.address)


def test_a_cost_limit_brings_the_cost_down_to_it(train):
    common = {"config": [SHORT, {"cost": {"steer": 1}}], "steps": "2M", "checkpoints": 1}

    def cost_of(run):
        return xworld.evaluate(run.agent, config=common["config"], episodes=128).summary.totals.cost

    limit = cost_of(train(**common)) / 2
    held = train(learner={"cost_limit": limit}, **common)
    assert cost_of(held) == pytest.approx(limit, rel=0.25)
    assert held.curve["multiplier"].max() > 0


def test_different_worlds_of_one_name_keep_their_scores_apart(train):
    mix = [["storm", SHORT], ["storm", {"max_frames": 40}], ["storm", SHORT]]
    assert list(train(mix=mix, steps=1).scores) == ["storm", "storm (world 2)"]


def test_an_opponent_may_be_any_kind_of_bytes(train):
    weights = (ROOT / "agents/racer.xww").read_bytes()
    runs = [train(opponents=[kind(weights)], config=SHORT) for kind in (bytes, bytearray)]
    assert runs[0].agent == runs[1].agent
