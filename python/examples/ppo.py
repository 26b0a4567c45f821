"""PPO (Schulman and others, 2017) in one plain file, to copy and change.

    python ppo.py --out runs/first --seed 1
    python ppo.py --out runs/first --steps 60000000 --resume --address trainer-host:7424

It needs torch and tensorboard. If you only want a good driver, `xworld train` is far faster.
"""

import argparse
import collections
import contextlib
import itertools
import math
import shutil
import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Adam
from torch.utils.tensorboard import SummaryWriter

import xworld

# Each is a flag, and a resumed run keeps them. A rollout has `horizon` steps of each game.
SETTINGS = {"config": "normal", "seed": 0, "num_envs": 1024, "horizon": 32, "minibatch": 2048}
SETTINGS |= {"epochs": 1, "hidden": 64, "layers": 2, "learning_rate": 2e-3, "gamma": 0.98}
SETTINGS |= {"gae_lambda": 0.85, "clip": 0.2, "entropy": 0.01, "value_weight": 1.0}
# A crash is felt long before it shows in the score, so the learner is told of it at once.
CONFIG = {"reward": {"progress": 0.002, "contact": -1, "fall": -1}, "observation_dtype": "float16"}


def mlp(*widths: int) -> nn.Sequential:
    layers = [(nn.Linear(*pair), nn.ReLU()) for pair in itertools.pairwise(widths)]
    return nn.Sequential(*list(itertools.chain(*layers))[:-1])


class Policy(nn.Module):
    """The actor scores steer, pedal, jump and boost apart; an action's logit is its parts' sum."""

    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        action = torch.arange(36)
        parts = map(
            nn.functional.one_hot, [action % 3, action // 3 % 3, action // 9 % 2, action // 18]
        )
        self.parts_of_action = nn.Buffer(torch.cat(list(parts), dim=1).float())
        self.actor = mlp(inputs, *layers * [hidden], 10)
        self.critic = mlp(inputs, *layers * [hidden], 1)
        # An agent that starts at random learns to stand still, or to jump where it should steer.
        self.actor[-1].bias = nn.Parameter(torch.tensor([0.0, 1, 0, -2, -1, 2, 4, -4, 0, 0]))

    def log_probs(self, observations: Tensor) -> Tensor:
        return torch.log_softmax(self.actor(observations) @ self.parts_of_action.T, -1)

    def export(self, spec: xworld.Spec) -> bytes:
        """Packs the actor for a server to run. Weights that are not finite are refused."""
        *layers, head = [[p.detach() for p in layer.parameters()] for layer in self.actor[::2]]
        layers.append([self.parts_of_action @ p for p in head])
        return xworld.pack_weights([(weight.cpu(), bias.cpu()) for weight, bias in layers], spec)


def estimate_advantages(r: xworld.Rollout, values: Tensor, args: Namespace) -> Tensor:
    """An ending step returns the episode's last observation, whose value counts unless it fell."""
    rewards, fell, cut = (
        torch.tensor(x).to(values) for x in (r.rewards, r.terminated, r.truncated)
    )
    advantages: Tensor = rewards + args.gamma * (1 - fell) * values[1:] - values[:-1]
    carries = args.gamma * args.gae_lambda * (1 - fell) * (1 - cut)
    for t in reversed(range(len(rewards) - 1)):
        advantages[t] += carries[t] * advantages[t + 1]
    return advantages


def update(policy: Policy, adam: Adam, r: xworld.Rollout, args: Namespace, left: float) -> None:
    """A rollout's arrays are [steps, games, ...], and its observations have one more step."""
    adam.param_groups[0]["lr"] = left * args.learning_rate  # It falls to 0, like the entropy bonus.
    observations = torch.from_numpy(r.observations).to(args.device).float()
    actions = torch.from_numpy(r.actions).to(args.device)[..., None]
    old_log_probs = torch.from_numpy(r.log_probs).to(args.device)
    with torch.no_grad():
        values = policy.critic(observations)[..., 0]
    advantages = estimate_advantages(r, values, args)
    returns = advantages + values[:-1]
    # The step after an ending only resets the game. It ignores its action, and teaches nothing.
    played = torch.from_numpy(r.info["frame"] > 0).nonzero()
    for _ in range(args.epochs if len(played) else 0):
        for rows in played[torch.randperm(len(played))].split(args.minibatch):
            at = rows.unbind(1)
            seen, advantage = observations[at], advantages[at]
            advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
            log_probs = policy.log_probs(seen)
            ratio = (log_probs.gather(1, actions[at])[:, 0] - old_log_probs[at]).exp()
            clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
            gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
            entropy = -(log_probs.exp() * log_probs).sum(1).mean()
            value_loss = nn.functional.mse_loss(policy.critic(seen)[:, 0], returns[at])

            adam.zero_grad()
            (args.value_weight * value_loss - gain - left * args.entropy * entropy).backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 0.5)
            adam.step()


def train(envs: xworld.VectorEnv, args: Namespace, saved: dict[str, Any]) -> None:
    steps, started = saved.get("steps", 0), time.monotonic() - saved.get("seconds", 0)
    seed = args.seed + (steps << 20)  # A resumed run goes on with new games and new dice.
    torch.manual_seed(seed)
    policy = Policy(len(envs.observation_names), args.hidden, args.layers).to(args.device)
    adam = Adam(policy.parameters(), eps=1e-6, fused=True)
    policy.load_state_dict(saved.get("policy", policy.state_dict()))
    adam.load_state_dict(saved.get("optimizer", adam.state_dict()))
    scores: collections.deque[float] = collections.deque(maxlen=args.num_envs)

    envs.reset(seed=xworld.seeds(seed, args.num_envs))
    if args.record:
        envs.record(args.out / "replays", games=range(min(args.record, args.num_envs)))
    for _ in range(2):  # The server plays a rollout ahead of the learner, which hides a long line.
        envs.send_rollout(policy.export(envs.batch_spec), args.horizon, temperature=1)
    with SummaryWriter(args.out, purge_step=steps + 1) as log:
        while steps < args.steps:
            rollout = envs.recv()
            update(policy, adam, rollout, args, left=1 - steps / args.steps)
            agent = policy.export(envs.batch_spec)
            envs.send_rollout(agent, args.horizon, temperature=1)

            steps, seconds = steps + rollout.rewards.size, time.monotonic() - started
            scores.extend(episode.score for episode in rollout.episodes)
            log.add_scalar("score", score := sum(scores) / max(len(scores), 1), steps)
            log.add_scalar("policy/entropy", -rollout.log_probs.mean(), steps)
            if steps % args.save_every < rollout.rewards.size or steps >= args.steps:
                state: dict[str, Any] = {"steps": steps, "budget": args.steps, "seconds": seconds}
                state |= {"policy": policy.state_dict(), "optimizer": adam.state_dict()}
                save(args.out, state | {"settings": {k: vars(args)[k] for k in SETTINGS}}, agent)
                print(f"{seconds:.0f} s: {steps:,} steps, recent score {score:,.0f}", flush=True)


def save(out: Path, state: dict[str, Any], agent: bytes) -> None:
    kept = out / f"checkpoints/{state['steps']:012}"
    kept.mkdir(parents=True, exist_ok=True)
    torch.save(state, kept / "checkpoint.pt")
    (kept / "policy.xww").write_bytes(agent)
    for name in ("policy.xww", "checkpoint.pt"):  # An interrupted run leaves both whole.
        Path(shutil.copy(kept / name, out / "partial")).replace(out / name)


def load(path: Path) -> dict[str, Any]:
    saved: dict[str, Any] = torch.load(path, map_location="cpu")
    weights = saved["policy"]
    if "critic.2.weight" not in weights:  # Release 0.2's critic shared the actor's hidden layers.
        last = 2 * saved["settings"]["layers"]
        head = {f"critic.{last}.{p}": weights[f"critic.0.{p}"] for p in ("weight", "bias")}
        weights |= {
            name.replace("actor", "critic"): weights[name]
            for name in weights
            if "critic" not in name
        } | head
        del saved["optimizer"]
    if saved.get("budget") == math.inf:  # Its --minutes left the steps without a limit.
        del saved["budget"]
    for name in sorted(saved["settings"].keys() - SETTINGS.keys()):
        print(f"The run goes on without its old setting {name}={saved['settings'].pop(name)}")
    return saved


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--out", type=Path, default="runs/ppo", help="the run's folder")
    parser.add_argument("--resume", action="store_true", help="go on from the folder's checkpoint")
    parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
    others = {"steps": 30_000_000, "save_every": 2_000_000, "record": 4, "device": "cpu"}
    for name, value in (others | SETTINGS).items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=type(value), default=value, help=f"default: {value}")
    args = parser.parse_args()
    path = args.out / "checkpoint.pt"
    if path.exists() != args.resume:
        parser.error(f"there is no {path}" if args.resume else f"{path} exists; pass --resume")
    saved = load(path) if args.resume else {}
    kept = saved.get("settings", {})
    parser.set_defaults(**kept, steps=saved.get("budget", args.steps))
    args = parser.parse_args()
    if not kept.items() <= vars(args).items():
        parser.error(f"a resumed run keeps its settings: {kept}")
    for name in ("steps", "save_every", "minibatch", "epochs", "hidden", "layers"):
        if vars(args)[name] < 1:
            parser.error(f"--{name.replace('_', '-')} must be above 0")

    torch.set_num_threads(1)  # More would only slow so small a network.
    configs = [CONFIG, args.config]  # A config file's own keys win over ours.
    envs = xworld.VectorEnv(args.num_envs, configs, address=args.address, info_keys=["frame"])
    with contextlib.closing(envs):
        config = envs.batch_spec.config
        if (config.action, config.observation) != (config.DISCRETE, config.STATE):
            parser.error("this example needs discrete actions and the state observation")
        train(envs, args, saved)


if __name__ == "__main__":
    try:
        main()
    except (xworld.XWorldError, OSError) as error:
        sys.exit(f"ppo.py: {error}")
