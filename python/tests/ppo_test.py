"""The PPO example, and the weights that it exports."""

import copy
import dataclasses
import os
import sys

import numpy as np
import ppo
import pytest
import torch
from helpers import ROOT, XWORLD, evaluate, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import xworld


def rollout_with_endings(make):
    """Game 0 is truncated on step 1, and game 1 falls on step 0."""
    torch.manual_seed(0)
    envs = make(2)
    policy = ppo.Policy(len(envs.observation_names), 16)
    collector = ppo.Collector(envs, [0, 1])
    sinking = xworld.Car(position={"x": 20, "y": -18.9}, velocity={"y": -1})
    states = [xworld.GameState(cars=[{}], frame=17992), xworld.GameState(cars=[sinking])]
    collector.observations = torch.from_numpy(envs.set_state(states))
    return policy, collector.collect(policy, 5)


def test_it_bootstraps_at_truncation_and_not_after_a_fall(make):
    _, r = rollout_with_endings(make)
    assert r.truncated.nonzero().tolist() == [[1, 0]]
    assert r.terminated.nonzero().tolist() == [[0, 1]]
    r.values += 10
    advantages = ppo.estimate_advantages(r, gamma=0.9, gae_lambda=0.5)
    last = r.rewards[1, 0] + 0.9 * r.values[2, 0] - r.values[1, 0]
    first = r.rewards[0, 0] + 0.9 * r.values[1, 0] - r.values[0, 0] + 0.45 * last
    torch.testing.assert_close(advantages[:2, 0], torch.stack([first, last]))
    torch.testing.assert_close(advantages[0, 1], r.rewards[0, 1] - r.values[0, 1])


def test_autoreset_steps_stay_out_of_the_loss(make):
    policy, rollout = rollout_with_endings(make)
    assert rollout.resetting.nonzero().tolist() == [[1, 1], [2, 0]]

    def learn_with_nonsense_in(steps):
        torch.manual_seed(0)
        learner = copy.deepcopy(policy)
        spoilt = dataclasses.replace(
            rollout, rewards=rollout.rewards + 1000 * steps, log_probs=rollout.log_probs - 5 * steps
        )
        ppo.update(learner, torch.optim.SGD(learner.parameters(), 0.1), spoilt, ppo.Settings())
        return torch.nn.utils.parameters_to_vector(learner.parameters())

    clean = learn_with_nonsense_in(torch.zeros_like(rollout.resetting))
    assert torch.equal(learn_with_nonsense_in(rollout.resetting), clean)
    assert not torch.equal(learn_with_nonsense_in(rollout.truncated), clean)


def test_a_run_logs_exports_and_resumes(address, tmp_path):
    train = [
        sys.executable,
        ROOT / "python/examples/ppo.py",
        "--out",
        tmp_path,
        "--address",
        address,
    ]
    run(*train, "--minutes=0.002", "--num-envs=16", "--hidden=8")
    first = torch.load(tmp_path / "checkpoint.pt")
    assert "pass --resume" in run(*train, ok=False).stderr
    run(*train, "--resume", f"--minutes={first['seconds'] / 60 + 0.002}")
    second = torch.load(tmp_path / "checkpoint.pt")
    assert second["settings"] == first["settings"]
    assert second["optimizer"]["state"][0]["step"] > first["optimizer"]["state"][0]["step"]
    logged = EventAccumulator(str(tmp_path)).Reload().Scalars("score")
    assert [event.step for event in logged] == list(range(512, second["steps"] + 1, 512))
    assert (
        evaluate("--agent", tmp_path / "policy.xww", "--episodes=2")["agents"][0]["episodes"] == 2
    )


def test_the_cpp_driver_picks_the_same_actions_as_pytorch(make, tmp_path):
    # One differing action changes the score's bits, so equal scores mean equal actions throughout.
    torch.manual_seed(0)
    policy = ppo.Policy(104, 48)
    with torch.no_grad():
        policy.actor[-1].weight *= 100
    (tmp_path / "short.json").write_text('{"max_frames": 400}')
    envs = make(1, tmp_path / "short.json")
    policy.export(tmp_path / "policy.xww", envs.batch_spec)
    compared, actions = 0, set()
    for seed in range(10):
        flags = ["--agent=policy.xww", "--config=short.json", "--episodes=1", f"--seed={seed}"]
        (agent,) = evaluate(*flags, cwd=tmp_path)["agents"]
        observations, info = envs.reset(seed=int(agent["worst_episode_seed"]))
        margin = np.inf
        while not info["ending"][0]:
            best = policy.logits(torch.from_numpy(observations))[0].topk(2)
            margin = min(margin, (best.values[0] - best.values[1]).item())
            actions.add(best.indices[0].item())
            observations, *_, info = envs.step(best.indices[:1].numpy())
        if margin > 1e-4:
            assert info["score"][0] == agent["score"]["mean"]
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


def test_the_raw_client_needs_only_the_protos(address, tmp_path):
    protos = [path.relative_to(ROOT) for path in ROOT.glob("*/*.proto")]
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    run(sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, *protos, cwd=ROOT)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    printed = run(
        sys.executable, ROOT / "python/examples/raw_client.py", address, env=environment
    ).stdout
    scores = [float(score) for score in printed.split("scores:")[1].split()]
    assert scores == pytest.approx([4 * 200 - 396 * (1 - 0.99**200)] * 4, abs=2)
