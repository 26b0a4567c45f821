"""Trains an agent with PPO, and exports it for `xworld eval --agent RUN/policy.xww`.

    python ppo.py --out runs/first --minutes 10
    python ppo.py --out runs/first --minutes 20 --resume --address trainer-host:7424

It needs torch, tensorboard and tqdm. Stop it at any time: the run's folder always holds a whole
checkpoint and policy, at most half a minute old. Watch it with `tensorboard --logdir runs`.
"""

import argparse
import collections
import dataclasses
import itertools
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

import xworld

SAVE_PERIOD_SECONDS = 30

# A crash is felt long before it shows in the score, so the learner is told of it at once.
REWARD = {"progress": 0.002, "contact": -1.0, "fall": -1.0}


@dataclasses.dataclass
class Settings:
    """What defines a run. Each is a flag, and a resumed run keeps them."""

    config: str = "normal"
    seed: int = 0
    num_envs: int = 1024
    horizon: int = 32  # Steps of each game between updates.
    minibatch: int = 2048
    epochs: int = 1
    hidden: int = 128
    learning_rate: float = 2e-3
    gamma: float = 0.98
    gae_lambda: float = 0.85
    clip: float = 0.2
    entropy: float = 0.01


def mlp(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


class Policy(nn.Module):
    """The actor scores steer, pedal, jump and boost apart; an action's logit is its parts' sum."""

    parts_of_action: Tensor

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        action = torch.arange(36)
        parts = [action % 3, action // 3 % 3, action // 9 % 2, action // 18]
        one_hot = torch.cat([nn.functional.one_hot(part) for part in parts], dim=1)
        self.register_buffer("parts_of_action", one_hot.float())
        self.actor = mlp(inputs, hidden, hidden, one_hot.shape[1])
        self.critic = mlp(inputs, hidden, hidden, 1)
        # An agent that starts at random finds that standing still is safe, and stays there.
        leanings = torch.tensor([0, 1, 0, -2, -1, 2, 2, -2, 0, 0], dtype=torch.float32)
        self.actor[-1].bias = nn.Parameter(leanings)

    def logits(self, observations: Tensor) -> Tensor:
        return nn.functional.linear(self.actor(observations), self.parts_of_action)

    def value(self, observations: Tensor) -> Tensor:
        values: Tensor = self.critic(observations)
        return values.squeeze(-1)

    def export(self, path: Path, spec: xworld.Spec) -> None:
        linear = [layer for layer in self.actor if isinstance(layer, nn.Linear)]
        layers = [(layer.weight.detach(), layer.bias.detach()) for layer in linear]
        layers[-1] = (self.parts_of_action @ layers[-1][0], self.parts_of_action @ layers[-1][1])
        xworld.save_weights(path, [(weight.numpy(), bias.numpy()) for weight, bias in layers], spec)


@dataclasses.dataclass
class Rollout:
    """Time runs down the first axis. Observations and values have one more row than the rest."""

    observations: Tensor
    values: Tensor
    actions: Tensor
    log_probs: Tensor
    rewards: Tensor
    terminated: Tensor
    truncated: Tensor
    # The step after an ending only resets the game. It ignores its action, and teaches nothing.
    resetting: Tensor


class Collector:
    """Plays the games, which carry on from one rollout to the next."""

    def __init__(self, envs: xworld.VectorEnv, seeds: list[int]) -> None:
        self.envs = envs
        self.observations = torch.from_numpy(envs.reset(seed=seeds)[0])
        self.ended = torch.zeros(envs.num_envs, dtype=torch.bool)
        self.scores: collections.deque[float] = collections.deque(maxlen=envs.num_envs)

    @torch.no_grad()
    def collect(self, policy: Policy, horizon: int) -> Rollout:
        seen, steps = [self.observations], []
        for _ in range(horizon):
            log_probs = policy.logits(self.observations).log_softmax(-1)
            # Inverse transform sampling, which is several times faster than torch.multinomial.
            below = log_probs.exp().cumsum(-1)[:, :-1] < torch.rand(len(log_probs), 1)
            actions = below.sum(-1)
            *results, info = self.envs.step(actions.numpy())
            self.observations, rewards, terminated, truncated = map(torch.from_numpy, results)
            seen.append(self.observations)
            chosen = log_probs.gather(-1, actions[:, None])[:, 0]
            steps.append((actions, chosen, rewards, terminated, truncated, self.ended))
            self.ended = terminated | truncated
            self.scores.extend(info["score"][self.ended.numpy()])
        values = torch.stack([policy.value(observations) for observations in seen])
        return Rollout(torch.stack(seen), values, *map(torch.stack, zip(*steps, strict=True)))


def estimate_advantages(rollout: Rollout, gamma: float, gae_lambda: float) -> Tensor:
    """Generalised advantage estimates.

    An ending step returns the episode's last observation. After a truncation the game could have
    gone on, so that observation's value counts; after a fall it is worth nothing.
    """
    next_values = rollout.values[1:] * ~rollout.terminated
    advantages = rollout.rewards + gamma * next_values - rollout.values[:-1]
    carries = gamma * gae_lambda * ~(rollout.terminated | rollout.truncated)
    for t in reversed(range(len(advantages) - 1)):
        advantages[t] += carries[t] * advantages[t + 1]
    return advantages


def update(
    policy: Policy, optimizer: torch.optim.Optimizer, rollout: Rollout, settings: Settings
) -> dict[str, float]:
    """Improves the policy on one rollout, and returns the last minibatch's statistics."""
    advantages = estimate_advantages(rollout, settings.gamma, settings.gae_lambda)
    returns = advantages + rollout.values[:-1]
    columns = (rollout.observations[:-1], rollout.actions, rollout.log_probs, advantages, returns)
    samples = [column.flatten(0, 1) for column in columns]
    usable = torch.nonzero(~rollout.resetting.flatten())[:, 0]
    if len(usable) < 2:
        return {}
    for _ in range(settings.epochs):
        shuffled = usable[torch.randperm(len(usable))]
        for rows in shuffled.tensor_split(max(round(len(usable) / settings.minibatch), 1)):
            observations, actions, old_log_probs, advantage, target = (
                column.index_select(0, rows) for column in samples
            )
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            log_probs = policy.logits(observations).log_softmax(-1)
            ratio = (log_probs.gather(-1, actions[:, None])[:, 0] - old_log_probs).exp()
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
            entropy = -(log_probs.exp() * log_probs).sum(-1).mean()
            value_loss = nn.functional.mse_loss(policy.value(observations), target)

            optimizer.zero_grad()
            (value_loss - gain - settings.entropy * entropy).backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 0.5, foreach=True)
            optimizer.step()
    return {
        "loss/value": value_loss.item(),
        "policy/entropy": entropy.item(),
        "policy/clipped": (ratio != clipped).float().mean().item(),
    }


def train(
    envs: xworld.VectorEnv,
    settings: Settings,
    out: Path,
    seconds: float,
    checkpoint: dict[str, Any],
) -> None:
    steps, elapsed = checkpoint.get("steps", 0), checkpoint.get("seconds", 0.0)
    run = settings.seed + (steps << 20)  # A resumed run goes on with new games and new dice.
    torch.manual_seed(run)
    policy = Policy(len(envs.observation_names), settings.hidden)
    optimizer = torch.optim.Adam(policy.parameters(), eps=1e-6, fused=True)
    if checkpoint:
        policy.load_state_dict(checkpoint["policy"])
        optimizer.load_state_dict(checkpoint["optimizer"])
    collector = Collector(envs, xworld.seeds(run, envs.num_envs))

    def save() -> None:
        state = {
            "settings": dataclasses.asdict(settings),
            "policy": policy.state_dict(),
            "optimizer": optimizer.state_dict(),
            "steps": steps,
            "seconds": elapsed,
        }
        torch.save(state, out / "checkpoint.partial")
        (out / "checkpoint.partial").replace(out / "checkpoint.pt")
        policy.export(out / "policy.xww", envs.batch_spec)

    started, saved = time.monotonic() - elapsed, -np.inf
    bar_format = "{l_bar}{bar}| {n:.0f}/{total:.0f} s{postfix}"
    with (
        SummaryWriter(out, purge_step=steps + 1 if checkpoint else None) as log,
        tqdm(
            total=seconds, initial=min(elapsed, seconds), bar_format=bar_format, disable=None
        ) as bar,
    ):
        while elapsed < seconds:
            # Both fall to zero, so that the policy ends up settled and sure of itself.
            left = 1 - elapsed / seconds
            optimizer.param_groups[0]["lr"] = settings.learning_rate * left
            annealed = dataclasses.replace(settings, entropy=settings.entropy * left)
            statistics = update(
                policy, optimizer, collector.collect(policy, settings.horizon), annealed
            )
            steps += settings.horizon * envs.num_envs
            elapsed = time.monotonic() - started

            score = float(np.mean(collector.scores)) if collector.scores else 0.0
            statistics |= {"score": score, "steps_per_second": steps / elapsed, "seconds": elapsed}
            for name, value in statistics.items():
                log.add_scalar(name, value, steps)
            summary = f"{steps:,} steps, recent episodes score {score:,.0f}"
            bar.set_postfix_str(summary, refresh=False)
            bar.update(min(elapsed, seconds) - bar.n)
            if elapsed - saved >= SAVE_PERIOD_SECONDS or elapsed >= seconds:
                save()
                saved = elapsed
                if bar.disable:
                    print(f"{elapsed:.0f} s: {summary}", flush=True)
    print(f"Score it with: xworld eval --agent {out / 'policy.xww'}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, default=Path("runs/ppo"), help="the run's folder")
    parser.add_argument("--minutes", type=float, default=10, help="in all, with earlier parts")
    parser.add_argument("--resume", action="store_true", help="go on from the folder's checkpoint")
    parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
    for field in dataclasses.fields(Settings):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=type(field.default), help=f"default: {field.default}")
    args = parser.parse_args()
    given = {
        name: value
        for name, value in vars(args).items()
        if value is not None and hasattr(Settings, name)
    }
    for name in ("minutes", "horizon", "minibatch", "epochs", "hidden"):
        if getattr(args, name) is not None and not getattr(args, name) > 0:
            parser.error(f"--{name} must be above 0")

    path = args.out / "checkpoint.pt"
    if path.exists() != args.resume:
        parser.error(
            f"there is no {path}"
            if args.resume
            else f"{path} exists; pass --resume, or another --out"
        )
    checkpoint = torch.load(path) if args.resume else {}
    settings = Settings(**checkpoint.get("settings", {}) | given)
    if checkpoint and dataclasses.asdict(settings) != checkpoint["settings"]:
        parser.error(f"a resumed run keeps its settings: {checkpoint['settings']}")

    try:
        # A config file's own reward weights, if it has any, win over ours.
        envs = xworld.VectorEnv(
            settings.num_envs, [{"reward": REWARD}, settings.config], address=args.address
        )
        config = envs.batch_spec.config
        if (config.action, config.observation) != (config.DISCRETE, config.STATE):
            parser.error("this example needs discrete actions and the state observation")
        args.out.mkdir(parents=True, exist_ok=True)
        train(envs, settings, args.out, args.minutes * 60, checkpoint)
        envs.close()
    except (xworld.XWorldError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Go on from the last checkpoint with --resume.")


if __name__ == "__main__":
    main()
