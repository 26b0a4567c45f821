"""The C++ learner's outputs and gradients are those that PyTorch finds for the same loss."""

import re
import subprocess

import numpy as np
import pytest
import torch
from helpers import ROOT, run
from torch.distributions import Bernoulli, Categorical, Normal

import xworld

TILE, HIDDEN = 64, (40, 18)
CLIP, VALUE_WEIGHT, ENTROPY, STEER_ENTROPY = WEIGHTS = (0.2, 4.0, 0.3, 0.7)
ODD = {"x", "vx", "heading_sin", "yaw_rate", "wobble"}


@pytest.fixture(scope="module")
def probe():
    run(ROOT / "tools/bazel", "build", "//tests/training:gradient_probe")
    return ROOT / "bazel-bin/tests/training/gradient_probe"


@pytest.fixture(scope="module")
def names(address):
    with xworld.Env({"observation_version": 1}, address=address) as env:
        return list(env.observation_names)


def even_and_odd(x, names):
    even, odd = [], []
    for i, name in enumerate(names):
        lane = re.fullmatch(r"(threat|near|far)(\d+)", name)
        if not lane:
            (odd if name in ODD else even).append(x[:, i])
        elif int(lane[2]) < 8:
            twin = x[:, names.index(f"{lane[1]}{15 - int(lane[2])}")]
            even.append((x[:, i] + twin) / 2**0.5)
            odd.append((x[:, i] - twin) / 2**0.5)
    return [torch.stack(even, 1), torch.stack(odd, 1)]


def network(x, names, mirror, activate):
    """Returns the outputs, and the parameters in the learner's order."""
    parts = even_and_odd(x, names) if mirror else [x]
    matrices, biases = [], []
    for width in (*HIDDEN, None):
        widths = ([width // 2] * 2 if width else [6, 1]) if mirror else [width or 7]
        for i, outputs in enumerate(widths):
            inputs = parts[i].shape[1]
            matrices.append((1.5 * torch.randn(inputs, outputs) / inputs**0.5).requires_grad_())
            parts[i] = parts[i] @ matrices[-1]
        biases.append((0.3 * torch.randn(widths[0])).requires_grad_())
        parts[0] = parts[0] + biases[-1]
        if width and mirror:
            neuron, twin = activate(parts[0] + parts[1]), activate(parts[0] - parts[1])
            parts = [(neuron + twin) / 2, (neuron - twin) / 2]
        elif width:
            parts = [activate(parts[0])]
    return torch.cat(parts, 1), matrices + biases


def choices(outputs, continuous):
    _, turn, brake, coast, jump, boost, side = outputs.T
    zero = torch.zeros(TILE)
    if continuous:
        steer = Normal(side, torch.exp(torch.tanh(turn) - 1))
        pedal = Normal(coast, torch.exp(torch.tanh(brake) - 1))
    else:
        steer = Categorical(logits=torch.stack([turn - side, zero, turn + side], 1))
        pedal = Categorical(logits=torch.stack([brake, coast, zero], 1))
    return steer, pedal, Bernoulli(logits=jump), Bernoulli(logits=boost)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("mirror", [False, True], ids=["plain", "mirror"])
@pytest.mark.parametrize("head", ["discrete", "continuous"])
def test_gradients_are_pytorchs(probe, names, head, mirror, activation):
    torch.manual_seed(0)
    x = torch.randn(TILE, len(names))
    outputs, parameters = network(x, names, mirror, getattr(torch, activation))
    policy = choices(outputs, head == "continuous")
    drawn = [each.sample() for each in policy]
    log_prob = sum(each.log_prob(action) for each, action in zip(policy, drawn, strict=True))
    old_log_prob = log_prob.detach() + 0.3 * torch.randn(TILE)
    advantage, target, weight = torch.randn(TILE), torch.randn(TILE), torch.rand(TILE) / TILE

    ratio = torch.exp(log_prob - old_log_prob)
    plain, clipped = ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage
    assert 5 < (clipped < plain).sum() < TILE - 5
    entropies = [each.entropy() for each in policy]
    loss = (
        -torch.min(plain, clipped)
        + VALUE_WEIGHT * (outputs[:, 0] - target) ** 2
        - STEER_ENTROPY * entropies[0]
        - ENTROPY * sum(entropies[1:])
    )
    if head == "continuous":
        excess = torch.stack([each.mean.abs() - 1.5 for each in policy[:2]]).relu()
        assert excess.any()
        loss = loss + 0.05 * (excess**2).sum(0)
    gradients = torch.autograd.grad((weight * loss).sum(), parameters)

    driving = [each if head == "continuous" else each - 1 for each in drawn[:2]]
    actions = [*driving, *(2 * each - 1 for each in drawn[2:])]
    samples = [*actions, old_log_prob, torch.zeros(TILE), advantage, target, weight]
    given = flat([*parameters, x, *samples, torch.tensor(WEIGHTS)]).tobytes()
    words = [head, activation, "mirror" if mirror else "plain"]
    answer = subprocess.run([probe, *words], input=given, capture_output=True, check=True).stdout
    expected = flat([outputs.T, weight * sum(entropies), *gradients])
    np.testing.assert_allclose(np.frombuffer(answer, "<f4"), expected, rtol=2e-4, atol=2e-5)


def flat(tensors):
    return torch.cat([each.detach().float().flatten() for each in tensors]).numpy()
