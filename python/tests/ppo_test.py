"""The PPO example, and the weights that it exports."""

import copy
import os
import shutil
import sys
from argparse import Namespace

import imitate_pixels
import numpy as np
import ppo
import pytest
import torch
from helpers import ROOT, XWORLD, evaluate, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.nn.utils import parameters_to_vector

import xworld

TRAIN = [sys.executable, ROOT / "python/examples/ppo.py"]
ARGS = Namespace(**ppo.SETTINGS, device="cpu")


def rollout_with_endings(make):
    """Game 0 is truncated on step 1, and game 1 falls on step 0."""
    torch.manual_seed(0)
    envs = make(2)
    policy = ppo.Policy(len(envs.observation_names), 16, 2)
    envs.reset(seed=[0, 1])
    sinking = xworld.Car(position={"x": 20, "y": -18.9}, velocity={"y": -1})
    envs.set_state([xworld.GameState(cars=[{}], frame=17992), xworld.GameState(cars=[sinking])])
    return policy, envs.rollout(policy.export(envs.batch_spec), 5, temperature=1)


def learnt(policy, rollout):
    torch.manual_seed(0)
    learner = copy.deepcopy(policy)
    ppo.update(learner, torch.optim.Adam(learner.parameters()), rollout, ARGS, left=1)
    return parameters_to_vector(learner.parameters())


def test_it_bootstraps_at_truncation_and_not_after_a_fall(make):
    _, r = rollout_with_endings(make)
    assert np.argwhere(r.truncated).tolist() == [[1, 0]]
    assert np.argwhere(r.terminated).tolist() == [[0, 1]]
    values = 10 + torch.rand(6, 2)
    advantages = ppo.estimate_advantages(r, values, Namespace(gamma=0.9, gae_lambda=0.5))
    last = 0.9 * values[2, 0] - values[1, 0] + r.rewards[1, 0]
    first = 0.9 * values[1, 0] - values[0, 0] + r.rewards[0, 0] + 0.45 * last
    torch.testing.assert_close(advantages[:2, 0], torch.stack([first, last]))
    torch.testing.assert_close(advantages[0, 1], -values[0, 1] + r.rewards[0, 1])


def test_the_learner_sees_the_probabilities_that_the_server_drew_from(make):
    policy, r = rollout_with_endings(make)
    log_probs = policy.log_probs(torch.from_numpy(r.observations[:-1])).flatten(0, 1).detach()
    np.testing.assert_allclose(
        log_probs[range(10), r.actions.flatten()], r.log_probs.flatten(), atol=1e-5
    )


def test_autoreset_steps_stay_out_of_the_loss(make):
    policy, rollout = rollout_with_endings(make)
    clean = learnt(policy, rollout)
    for step in [(1, 1), (2, 0)]:  # These follow the two endings.
        rollout.rewards[step] += 1000
        rollout.log_probs[step] -= 5
    assert torch.equal(learnt(policy, rollout), clean)
    rollout.rewards[1, 0] += 1000
    assert not torch.equal(learnt(policy, rollout), clean)


def test_a_rollout_of_nothing_but_resets_teaches_nothing(make):
    policy, rollout = rollout_with_endings(make)
    rollout.info["frame"][:] = 0
    assert torch.equal(learnt(policy, rollout), parameters_to_vector(policy.parameters()))


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_moves_about_as_far_in_every_direction(shape):
    torch.manual_seed(0)
    matrix = torch.zeros(shape, requires_grad=True)
    matrix.grad = gradient = torch.randn(shape) * torch.logspace(0, 1, shape[1])
    imitate_pixels.muon_step(matrix, torch.zeros(shape), 0.1)
    assert matrix.grad is None
    assert (matrix * gradient).sum() < 0
    assert torch.linalg.svdvals(matrix).tolist() == pytest.approx([0.09] * 8, abs=0.03)


def test_a_run_logs_keeps_checkpoints_and_resumes(address, tmp_path):
    train = [*TRAIN, "--out", tmp_path, "--address", address, "--save-every=256"]
    run(*train, "--steps=512", "--num-envs=16", "--horizon=8", "--hidden=8")
    first = torch.load(tmp_path / "checkpoint.pt")
    assert "pass --resume" in run(*train, ok=False).stderr
    assert "keeps its settings" in run(*train, "--resume", "--hidden=9", ok=False).stderr
    run(*train, "--resume", "--steps=768")
    second = torch.load(tmp_path / "checkpoint.pt")
    assert second["settings"] == first["settings"]
    assert second["optimizer"]["state"][1]["step"] == 6
    assert sorted(map(int, os.listdir(tmp_path / "checkpoints"))) == [256, 512, 768]
    assert {file.name[-9:] for file in (tmp_path / "replays").iterdir()} == {
        f"game{i}.xwr" for i in range(4)
    }
    run(XWORLD, "replay", tmp_path / "replays")
    logged = EventAccumulator(str(tmp_path)).Reload().Scalars("score")
    assert [event.step for event in logged] == list(range(128, 769, 128))
    assert (
        evaluate("--agent", tmp_path / "policy.xww", "--episodes=2")["agents"][0]["episodes"] == 2
    )


def test_a_seed_repeats_a_run_wherever_the_server_is(address, tmp_path):
    def weights(name, *flags):
        run(*TRAIN, "--out", tmp_path / name, "--steps=4000", "--num-envs=33", *flags)
        return (tmp_path / name / "policy.xww").read_bytes()

    local = weights("local", "--seed=1")
    assert weights("remote", "--seed=1", "--address", address) == local
    assert weights("other", "--seed=2") != local


@pytest.mark.parametrize("fixture", ["ppo.pt", "0.2/ppo.pt"])
def test_an_earlier_releases_run_resumes(address, tmp_path, fixture):
    shutil.copy(ROOT / "tests/fixtures" / fixture, tmp_path / "checkpoint.pt")
    before = torch.load(tmp_path / "checkpoint.pt")
    train = [*TRAIN, "--out", tmp_path, "--address", address, "--resume"]
    run(*train, f"--steps={before['steps'] + 1}")
    after = torch.load(tmp_path / "checkpoint.pt")
    assert after["steps"] > before["steps"]
    for name in ("actor.0.weight", "actor.4.bias"):  # It has gone on at a tiny rate.
        assert 0 < (after["policy"][name] - before["policy"][name]).abs().max() < 1e-3


def test_a_critic_that_shared_the_actors_layers_keeps_its_values(capsys):
    path = ROOT / "tests/fixtures/0.2/ppo.pt"
    old, saved = torch.load(path)["policy"], ppo.load(path)
    policy = ppo.Policy(104, saved["settings"]["hidden"], saved["settings"]["layers"])
    policy.load_state_dict(saved["policy"])
    seen = torch.rand(5, 104)
    values = policy.actor[:-1](seen) @ old["critic.0.weight"].T + old["critic.0.bias"]
    torch.testing.assert_close(policy.critic(seen), values)
    assert "budget" not in saved  # That run was for a time, so its budget had no end.
    assert "without its old setting mix=storm" in capsys.readouterr().out


def test_bad_flags_are_refused_by_name_and_leave_no_folder(address, tmp_path):
    (tmp_path / "continuous.json").write_text('{"action": "continuous"}')
    for flag, cause in [
        ("--resume", "there is no"),
        ("--minibatch=0", "--minibatch must be above 0"),
        ("--config=strom", "strom"),
        ("--config=continuous.json", "discrete actions"),
    ]:
        said = run(*TRAIN, "--out=run", "--address", address, flag, ok=False, cwd=tmp_path).stderr
        assert cause in said
        assert "Traceback" not in said
    assert not (tmp_path / "run").exists()


def test_a_run_that_diverges_stops_and_keeps_its_last_policy(address, tmp_path):
    flags = ["--num-envs=16", "--horizon=8", "--save-every=1", "--learning-rate=1e30"]
    assert "finite" in run(*TRAIN, "--out", tmp_path, "--address", address, *flags, ok=False).stderr
    assert all(
        p.isfinite().all() for p in torch.load(tmp_path / "checkpoint.pt")["policy"].values()
    )


def test_the_cpp_driver_picks_the_same_actions_as_pytorch(make, tmp_path):
    # One differing action changes the score's bits, so equal scores mean equal actions throughout.
    torch.manual_seed(0)
    policy = ppo.Policy(104, 48, 2)
    with torch.no_grad():
        policy.actor[-1].weight *= 100
    (tmp_path / "short.json").write_text('{"max_frames": 400}')
    envs = make(1, tmp_path / "short.json")
    (tmp_path / "policy.xww").write_bytes(policy.export(envs.batch_spec))
    compared, actions = 0, set()
    for seed in range(10):
        agent = xworld.evaluate(
            tmp_path / "policy.xww", config=tmp_path / "short.json", episodes=1, seed=seed
        )
        observations, info = envs.reset(seed=int(agent.episode_seeds[0]))
        margin = np.inf
        while not info["ending"][0]:
            best = policy.log_probs(torch.from_numpy(observations))[0].topk(2)
            margin = min(margin, (best.values[0] - best.values[1]).item())
            actions.add(best.indices[0].item())
            observations, *_, info = envs.step(best.indices[:1].numpy())
        if margin > 1e-4:
            assert info["score"][0] == agent.scores[0]
            compared += info["score"][0] > 0
    assert compared >= 5
    assert len(actions) >= 4


def test_the_shipped_weights_pick_the_same_actions_in_pytorch(make):
    weights = xworld._messages.Weights.FromString((ROOT / "agents/trained.xww").read_bytes()[32:])
    envs = make(255, {"observation_version": 1})
    observations, _ = envs.reset(seed=0)
    clear = []
    for _ in range(200):
        values = torch.from_numpy(observations)
        for layer in weights.layers:
            weight, bias = (
                torch.tensor(np.frombuffer(part, "<f4")) for part in (layer.weight, layer.bias)
            )
            outputs = torch.nn.functional.linear(values, weight.view(layer.outputs, -1), bias)
            values = outputs.relu()
        best, actions = outputs.topk(2), envs.advise("trained")
        clear.append((best.values[:, 0] - best.values[:, 1] > 1e-4).numpy())
        assert (actions == best.indices[:, 0].numpy())[clear[-1]].all()
        observations = envs.step(actions)[0]
    assert np.mean(clear) > 0.99


def test_bad_weights_are_refused_with_the_cause(make, tmp_path):
    path, spec = tmp_path / "policy.xww", make(1, {"frame_skip": 2}).batch_spec
    layer = (np.zeros((36, 104)), np.zeros(36))
    for layers, cause in [
        ([(layer[0].T, layer[1])], r"layer 0 needs a weight of shape \(n, 104\)"),
        ([(layer[0][:5], layer[1][:5])], "36 outputs, not 5"),
        ([(layer[0], layer[1] + np.nan)], "not finite"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.save_weights(path, layers, spec)
    assert os.listdir(tmp_path) == []

    def refusal():
        return run(XWORLD, "eval", "--agent", path, ok=False).stderr

    xworld.save_weights(path, [layer], spec)
    assert f"{path}: the weights were made for frame_skip 2" in refusal()
    path.write_bytes(path.read_bytes()[:-1] + b"\1")
    assert f"{path}: the file is corrupt" in refusal()
