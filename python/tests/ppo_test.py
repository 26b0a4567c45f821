"""The PPO example, and the weights that it exports."""

import copy
import os
import shutil
import sys

import numpy as np
import ppo
import pytest
import torch
from helpers import ROOT, XWORLD, evaluate, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import xworld

TRAIN = [sys.executable, ROOT / "python/examples/ppo.py"]


def rollout_with_endings(make):
    """Game 0 is truncated on step 1, and game 1 falls on step 0."""
    torch.manual_seed(0)
    envs = make(2)
    policy = ppo.Policy(len(envs.observation_names), 16)
    envs.reset(seed=[0, 1])
    sinking = xworld.Car(position={"x": 20, "y": -18.9}, velocity={"y": -1})
    envs.set_state([xworld.GameState(cars=[{}], frame=17992), xworld.GameState(cars=[sinking])])
    rollout = envs.rollout(policy.agent(envs.batch_spec), 5, temperature=1)
    return policy, ppo.as_tensors(rollout, "cpu")


def test_it_bootstraps_at_truncation_and_not_after_a_fall(make):
    _, r = rollout_with_endings(make)
    assert r.truncated.nonzero().tolist() == [[1, 0]]
    assert r.terminated.nonzero().tolist() == [[0, 1]]
    values = 10 + torch.rand(6, 2)
    advantages = ppo.estimate_advantages(r, values, gamma=0.9, gae_lambda=0.5)
    last = r.rewards[1, 0] + 0.9 * values[2, 0] - values[1, 0]
    first = r.rewards[0, 0] + 0.9 * values[1, 0] - values[0, 0] + 0.45 * last
    torch.testing.assert_close(advantages[:2, 0], torch.stack([first, last]))
    torch.testing.assert_close(advantages[0, 1], r.rewards[0, 1] - values[0, 1])


def test_the_learner_sees_the_probabilities_that_the_server_drew_from(make):
    policy, r = rollout_with_endings(make)
    log_probs = policy(r.observations[:-1].flatten(0, 1))[0].log_softmax(-1)
    torch.testing.assert_close(log_probs[range(10), r.actions.flatten()], r.log_probs.flatten())


def test_autoreset_steps_stay_out_of_the_loss(make):
    policy, rollout = rollout_with_endings(make)
    assert rollout.resetting.nonzero().tolist() == [[1, 1], [2, 0]]

    def learn_with_nonsense_in(steps):
        torch.manual_seed(0)
        learner = copy.deepcopy(policy)
        spoilt = rollout._replace(
            rewards=rollout.rewards + 1000 * steps, log_probs=rollout.log_probs - 5 * steps
        )
        ppo.update(learner, torch.optim.SGD(learner.parameters(), 0.1), spoilt, ppo.Settings())
        return torch.nn.utils.parameters_to_vector(learner.parameters())

    clean = learn_with_nonsense_in(torch.zeros_like(rollout.resetting))
    assert torch.equal(learn_with_nonsense_in(rollout.resetting), clean)
    assert not torch.equal(learn_with_nonsense_in(rollout.truncated), clean)


@pytest.mark.parametrize("separate_critic", [False, True])
def test_a_mirrored_policy_drives_alike_in_a_mirrored_world(make, separate_critic):
    def world(side):
        def body(x, z):
            return {"position": {"x": side * x, "z": z}, "velocity": {"x": side * 0.1, "z": z % 3}}

        turning = {"heading": side * 0.1, "yaw_rate": side * 0.01, "wobble": side * 0.2}
        cars = [body(3, 2.5) | turning, *(body(x, 20 + 7 * x) for x in (1, 2, 5))]
        return xworld.GameState(cars=cars, meteors=[body(2 * i - 3, 30 * i + 9) for i in range(5)])

    torch.manual_seed(0)
    policy = ppo.Policy(104, 15, separate_critic, layers=3)
    policy.mirror(lambda parameter: parameter)
    seen = torch.from_numpy(make(2).set_state([world(1), world(-1)]))
    torch.testing.assert_close(seen[0, ppo.MIRRORED] * ppo.SIGNS, seen[1])
    logits, values = policy(seen)
    torch.testing.assert_close(logits[0].view(12, 3).flip(1), logits[1].view(12, 3))
    torch.testing.assert_close(values[0], values[1])
    assert not torch.allclose(logits[0], logits[1], atol=1e-5)


def test_drawn_steps_favour_surprises_without_bias():
    torch.manual_seed(0)
    advantages, weights = torch.randn(400) ** 3, torch.rand(400)
    totals, counts = torch.zeros(400), torch.zeros(400)
    for _ in range(2000):
        rows, scaled = ppo.draw_steps(advantages, weights, 0.25)
        totals.index_add_(0, rows, scaled / 2000)
        counts.index_add_(0, rows, torch.ones(100))
    torch.testing.assert_close(totals, weights, rtol=0.3, atol=0)
    assert counts[advantages.abs().argmax()] > 10 * counts.min()


def test_the_flags_that_made_trained_work_together(tmp_path):
    flags = ["--mix=storm,rain", "--layers=3", "--share=0.25", "--mirror=1", "--bfloat16=1"]
    run(*TRAIN, "--out", tmp_path, "--steps=512", "--num-envs=16", "--hidden=8", *flags)
    weight = torch.load(tmp_path / "checkpoint.pt")["policy"]["actor.4.weight"]
    torch.testing.assert_close(weight, weight.flip(0, 1))
    assert "strom" in run(*TRAIN, "--out", tmp_path / "typo", "--mix=strom", ok=False).stderr


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_moves_about_as_far_in_every_direction(shape):
    torch.manual_seed(0)
    matrix = torch.zeros(shape, requires_grad=True)
    matrix.grad = gradient = torch.randn(shape) * torch.logspace(0, 1, shape[1])
    muon = ppo.Muon([matrix])
    muon.param_groups[0]["lr"] = 0.1
    muon.take_gradients()
    assert matrix.grad is None
    assert (matrix * gradient).sum() < 0
    assert torch.linalg.svdvals(matrix).tolist() == pytest.approx([0.09] * 8, abs=0.03)


def test_a_run_logs_keeps_checkpoints_and_resumes(address, tmp_path):
    train = [*TRAIN, "--out", tmp_path, "--address", address, "--save-every=256"]
    run(*train, "--steps=512", "--num-envs=16", "--hidden=8")
    first = torch.load(tmp_path / "checkpoint.pt")
    assert "pass --resume" in run(*train, ok=False).stderr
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


def test_a_run_of_the_first_release_resumes(tmp_path):
    shutil.copy(ROOT / "tests/fixtures/ppo.pt", tmp_path / "checkpoint.pt")
    before = torch.load(tmp_path / "checkpoint.pt")
    flags = ["--resume", "--separate-critic=1", "--muon-rate=0"]
    run(*TRAIN, "--out", tmp_path, *flags, f"--minutes={before['seconds'] / 60 + 0.002}")
    after = torch.load(tmp_path / "checkpoint.pt")
    assert after["steps"] > before["steps"]
    assert after["optimizer"]["state"][0]["step"] > before["optimizer"]["state"][0]["step"]


def test_the_cpp_driver_picks_the_same_actions_as_pytorch(make, tmp_path):
    # One differing action changes the score's bits, so equal scores mean equal actions throughout.
    torch.manual_seed(0)
    policy = ppo.Policy(104, 48)
    with torch.no_grad():
        policy.actor[-1].weight *= 100
    (tmp_path / "short.json").write_text('{"max_frames": 400}')
    envs = make(1, tmp_path / "short.json")
    (tmp_path / "policy.xww").write_bytes(policy.agent(envs.batch_spec))
    compared, actions = 0, set()
    for seed in range(10):
        agent = xworld.evaluate(
            tmp_path / "policy.xww", config=tmp_path / "short.json", episodes=1, seed=seed
        )
        observations, info = envs.reset(seed=int(agent.episode_seeds[0]))
        margin = np.inf
        while not info["ending"][0]:
            best = policy(torch.from_numpy(observations))[0][0].topk(2)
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
    envs = make(255)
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
