"""Trains an agent with PPO, and exports it for `xworld eval --agent RUN/policy.xww`.

    python ppo.py --out runs/first --seed 1
    python ppo.py --out runs/first --steps 80000000 --resume --address trainer-host:7424

It needs torch, tensorboard and tqdm. The server plays the next rollouts while this process learns
from the last. The same flags repeat a run on one machine, wherever the server is. Stop it at any
time: the run's folder always holds a whole checkpoint and policy, and checkpoints/ the earlier
ones. Watch it with `tensorboard --logdir runs`, and a few of its games with `xworld view runs`.
"""

import argparse
import collections
import contextlib
import dataclasses
import itertools
import math
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

import xworld

STEPS = 30_000_000

# A crash is felt long before it shows in the score, so the learner is told of it at once.
REWARD = {"progress": 0.002, "contact": -1.0, "fall": -1.0}

# The state observation in a mirror: where each value comes from, and its sign.
MIRRORED = torch.tensor([*range(32), *range(47, 31, -1), *range(48, 104)])
SIGNS = torch.ones(104).index_fill(
    0, torch.tensor([0, 3, 6, 8, 9, *range(48, 56), *range(88, 96)]), -1
)


@dataclasses.dataclass
class Settings:
    """What defines a run. Each is a flag, and a resumed run keeps them."""

    config: str = "normal"
    mix: str = ""  # Presets, such as storm,extra, that each take an equal share of the games.
    seed: int = 0
    num_envs: int = 2048
    horizon: int = 16  # Steps of each game in a rollout.
    minibatch: int = 4096
    epochs: int = 1
    hidden: int = 64
    layers: int = 2
    bfloat16: int = 0  # 1 learns faster on a GPU or a CPU that has it, and far slower elsewhere.
    separate_critic: int = 0  # 1 gives it hidden layers of its own.
    learning_rate: float = 2e-3
    muon_rate: float = 0.02  # The hidden layers' learning rate; 0 leaves them to Adam.
    gamma: float = 0.98
    gae_lambda: float = 0.85
    clip: float = 0.2
    entropy: float = 0.01
    value_weight: float = 1.0
    mirror: int = 0  # 1 makes the network treat left and right alike, so each step teaches both.
    # It learns from this share of the steps. The surprising ones are drawn more often.
    share: float = 1.0


def mlp(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


class Policy(nn.Module):
    """The actor scores steer, pedal, jump and boost apart; an action's logit is its parts' sum."""

    parts_of_action: Tensor

    def __init__(
        self, inputs: int, hidden: int, separate_critic: bool = False, layers: int = 2
    ) -> None:
        super().__init__()
        action = torch.arange(36)
        parts = [action % 3, action // 3 % 3, action // 9 % 2, action // 18]
        one_hot = torch.cat([nn.functional.one_hot(part) for part in parts], dim=1)
        self.register_buffer("parts_of_action", one_hot.float())
        trunk = [inputs] + layers * [hidden]
        self.actor = mlp(*trunk, one_hot.shape[1])
        self.critic = mlp(*trunk, 1) if separate_critic else mlp(hidden, 1)
        # An agent that starts at random learns to stand still, or to jump where it should steer.
        leanings = torch.tensor([0, 1, 0, -2, -1, 2, 4, -4, 0, 0], dtype=torch.float32)
        self.actor[-1].bias = nn.Parameter(leanings)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, and the values."""
        *trunk, head = self.actor
        features = observations
        for layer in trunk:
            features = layer(features)
        values = self.critic(features if len(self.critic) == 1 else observations)
        parts = head(features).float()
        with torch.autocast(parts.device.type, enabled=False):
            return parts @ self.parts_of_action.T, values[:, 0].float()

    @torch.no_grad()
    def mirror(self, part: Callable[[Tensor], Any]) -> None:
        """Averages the `part` of each parameter with its mirror image.

        That reverses each hidden layer, the threat lanes and the three ways to steer.
        """
        for network in (self.actor, self.critic):
            for layer in network[::2]:
                weight, bias = map(part, layer.parameters())
                observes = layer is network[0] and len(network) > 1
                image = weight[:, MIRRORED] * SIGNS.to(weight) if observes else weight.flip(1)
                rows = [2, 1, 0, *range(3, 10)] if layer is self.actor[-1] else None
                weight.lerp_(image[rows] if rows else image.flip(0), 0.5)
                bias.lerp_(bias[rows] if rows else bias.flip(0), 0.5)

    def agent(self, spec: xworld.Spec) -> bytes:
        """The actor, for a server to run."""
        linear = [layer for layer in self.actor if isinstance(layer, nn.Linear)]
        layers = [(layer.weight.detach(), layer.bias.detach()) for layer in linear]
        layers[-1] = (self.parts_of_action @ layers[-1][0], self.parts_of_action @ layers[-1][1])
        return xworld.pack_weights([(weight.cpu(), bias.cpu()) for weight, bias in layers], spec)


class Muon(torch.optim.Optimizer):
    """Moves each matrix along its momentum made orthogonal (Jordan and others, 2024).

    PyTorch's own does that in bfloat16, which is very slow on most CPUs.
    """

    def __init__(self, matrices: list[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def take_gradients(self) -> None:
        """Takes a step, and leaves no gradient for another optimizer."""
        group = self.param_groups[0]
        for matrix in group["params"] if group["lr"] else []:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            x = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
            x /= x.norm() + 1e-9
            for _ in range(5):
                gram = x @ x.T
                x = x.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            matrix.sub_(x, alpha=group["lr"])
            matrix.grad = None


class Games(NamedTuple):
    """Part of a rollout, as [steps, games, ...]. The observations have one more step."""

    observations: Tensor
    actions: Tensor
    log_probs: Tensor
    rewards: Tensor
    terminated: Tensor
    truncated: Tensor
    # The step after an ending only resets the game. It ignores its action, and teaches nothing.
    resetting: Tensor


def as_tensors(r: xworld.Rollout, device: torch.device) -> Games:
    resetting = r.info["frame"] == 0
    columns = (
        r.observations,
        r.actions,
        r.log_probs,
        r.rewards,
        r.terminated,
        r.truncated,
        resetting,
    )
    return Games(*(torch.from_numpy(column).to(device) for column in columns))


def estimate_advantages(games: Games, values: Tensor, gamma: float, gae_lambda: float) -> Tensor:
    """Generalised advantage estimates.

    An ending step returns the episode's last observation. After a truncation the game could have
    gone on, so that observation's value counts; after a fall it is worth nothing.
    """
    advantages = games.rewards + gamma * values[1:] * ~games.terminated - values[:-1]
    carries = gamma * gae_lambda * ~(games.terminated | games.truncated)
    rows = advantages.unbind()
    for row, carry, later in reversed(list(zip(rows, carries, rows[1:], strict=False))):
        row.addcmul_(carry, later)
    return advantages


def draw_steps(advantages: Tensor, weights: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """Some of the steps, with weights that undo the favour shown to large advantages."""
    odds = advantages.abs() + 0.5 * advantages.abs().mean() + 1e-8
    count = math.ceil(share * len(odds))
    spacing = odds.sum() / count
    marks = (torch.arange(count) + torch.rand(())).to(odds) * spacing
    rows = torch.searchsorted(odds.cumsum(0)[:-1], marks)
    return rows, weights[rows] * spacing / odds[rows]


def learn(
    policy: Policy, optimizer: torch.optim.Optimizer, games: Games, settings: Settings
) -> dict[str, Tensor]:
    """One step of the optimizer. Whole games make a minibatch, so the critic runs only once."""
    steps, count = games.actions.shape
    dtype = torch.bfloat16 if settings.bfloat16 else torch.float32
    observations = games.observations.flatten(0, 1).to(dtype)
    with torch.set_grad_enabled(settings.share == 1):
        logits, values = policy(observations)
    with torch.no_grad():
        by_step = values.view(steps + 1, count)
        advantages = estimate_advantages(games, by_step, settings.gamma, settings.gae_lambda)
        advantages = advantages.flatten()
        returns = advantages + values[:-count]
        weights = ~games.resetting.flatten() / (~games.resetting).sum().clamp(min=1)
        advantages -= (weights * advantages).sum()
        advantages /= (weights * advantages**2).sum().sqrt() + 1e-8

    rows: Tensor | slice
    if settings.share < 1:
        rows, weights = draw_steps(advantages, weights, settings.share)
        logits, values = policy(observations.index_select(0, rows))
    else:
        rows, logits, values = slice(None), logits[:-count], values[:-count]
    log_probs = logits.log_softmax(-1)
    taken = log_probs.gather(-1, games.actions.reshape(-1, 1)[rows])[:, 0]
    ratio = (taken - games.log_probs.flatten()[rows]).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    gain = torch.minimum(ratio * advantages[rows], clipped * advantages[rows])
    entropy = -(log_probs.exp() * log_probs).sum(-1)
    value_loss = (values - returns[rows]) ** 2
    loss = settings.value_weight * value_loss - gain - settings.entropy * entropy

    policy.zero_grad()
    (weights * loss).sum().backward()
    if settings.mirror:
        policy.mirror(lambda parameter: parameter.grad)
    nn.utils.clip_grad_norm_(policy.parameters(), 0.5, foreach=True)
    optimizer.step()
    if settings.mirror:
        policy.mirror(lambda parameter: parameter)
    return {"loss/value": value_loss, "policy/entropy": entropy, "policy/clipped": ratio != clipped}


def update(
    policy: Policy, optimizer: torch.optim.Optimizer, games: Games, settings: Settings
) -> dict[str, float]:
    """Improves the policy on one rollout, and returns the last minibatch's statistics."""
    count = min(max(round(games.actions.numel() / settings.minibatch), 1), games.actions.shape[1])
    minibatches = list(zip(*(column.tensor_split(count, dim=1) for column in games), strict=True))
    device = games.actions.device.type
    with torch.autocast(device, torch.bfloat16, bool(settings.bfloat16), cache_enabled=False):
        for _ in range(settings.epochs):
            for index in torch.randperm(count):
                statistics = learn(policy, optimizer, Games(*minibatches[index]), settings)
    return {name: value.float().mean().item() for name, value in statistics.items()}


def save(out: Path, checkpoint: dict[str, Any], agent: bytes) -> None:
    kept = out / f"checkpoints/{checkpoint['steps']:012}"
    kept.mkdir(parents=True, exist_ok=True)
    torch.save(checkpoint, kept / "checkpoint.pt")
    (kept / "policy.xww").write_bytes(agent)
    for name in ("policy.xww", "checkpoint.pt"):
        Path(shutil.copy(kept / name, out / "partial")).replace(out / name)


def train(
    halves: list[xworld.VectorEnv],
    settings: Settings,
    args: argparse.Namespace,
    checkpoint: dict[str, Any],
) -> None:
    steps, elapsed = checkpoint.get("steps", 0), checkpoint.get("seconds", 0.0)
    budget = args.steps or (math.inf if args.minutes else checkpoint.get("budget", STEPS))
    seconds = 60 * (args.minutes or (math.inf if budget < math.inf else 10))
    run = settings.seed + (steps << 20)  # A resumed run goes on with new games and new dice.
    torch.manual_seed(run)
    inputs, spec = len(halves[0].observation_names), halves[0].batch_spec
    policy = Policy(inputs, settings.hidden, bool(settings.separate_critic), settings.layers)
    policy.to(args.device)
    optimizer = torch.optim.Adam(policy.parameters(), eps=1e-6, fused=True)
    hidden_layers = [*policy.actor[:-1:2], *policy.critic[:-1:2]]
    muon = Muon([layer.get_parameter("weight") for layer in hidden_layers])
    optimizer.register_step_pre_hook(lambda *_: muon.take_gradients())
    saved: dict[str, Any] = {"policy": policy, "optimizer": optimizer, "muon": muon}
    for name in saved.keys() & checkpoint.keys():
        saved[name].load_state_dict(checkpoint[name])
    scores: collections.deque[float] = collections.deque(maxlen=settings.num_envs)

    started = time.monotonic() - elapsed
    seeds = iter(xworld.seeds(run, settings.num_envs))
    for envs in halves:
        envs.reset(seed=list(itertools.islice(seeds, envs.num_envs)))
    if args.record:
        halves[0].record(args.out / "replays", games=range(min(args.record, halves[0].num_envs)))
    # Four short rollouts are always under way. That hides a long line, and yet the policy that
    # played one is only three updates old.
    for envs in 2 * halves:
        envs.send_rollout(policy.agent(spec), settings.horizon, temperature=1)
    turns = itertools.cycle(halves)
    with (
        SummaryWriter(args.out, purge_step=steps + 1 if checkpoint else None) as log,
        tqdm(total=1, bar_format="{l_bar}{bar}| {remaining} left{postfix}", disable=None) as bar,
    ):
        left = 1 - max(steps / budget, elapsed / seconds)
        while left > 0:
            envs = next(turns)
            rollout = envs.recv()
            # They fall to zero, so that the policy ends up settled and sure of itself.
            optimizer.param_groups[0]["lr"] = settings.learning_rate * left
            muon.param_groups[0]["lr"] = settings.muon_rate * left
            annealed = dataclasses.replace(settings, entropy=settings.entropy * left)
            statistics = update(policy, optimizer, as_tensors(rollout, args.device), annealed)
            agent = policy.agent(spec)
            envs.send_rollout(agent, settings.horizon, temperature=1)

            steps += rollout.rewards.size
            elapsed = time.monotonic() - started
            left = max(1 - max(steps / budget, elapsed / seconds), 0)
            scores.extend(episode.score for episode in rollout.episodes)
            score = sum(scores) / max(len(scores), 1)
            statistics |= {"score": score, "steps_per_second": steps / elapsed, "seconds": elapsed}
            for name, value in statistics.items():
                log.add_scalar(name, value, steps)
            summary = f"{steps:,} steps, recent episodes score {score:,.0f}"
            bar.set_postfix_str(summary, refresh=False)
            bar.update(1 - left - bar.n)
            if steps % args.save_every < rollout.rewards.size or left == 0:
                state = {name: part.state_dict() for name, part in saved.items()}
                state |= {"steps": steps, "budget": budget, "seconds": elapsed}
                save(args.out, state | {"settings": dataclasses.asdict(settings)}, agent)
                if bar.disable:
                    print(f"{elapsed:.0f} s: {summary}", flush=True)
    print(f"Score it with: xworld eval --agent {args.out / 'policy.xww'}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, default=Path("runs/ppo"), help="the run's folder")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, help=f"in all, with earlier parts; default: {STEPS}")
    length.add_argument("--minutes", type=float, help="instead; such a run does not repeat")
    parser.add_argument("--save-every", type=int, default=2_000_000, help="steps; default: 2000000")
    parser.add_argument(
        "--record", type=int, default=4, help="games to keep replays of; default: 4"
    )
    parser.add_argument("--device", default="cpu", help="the learner's, such as cuda")
    parser.add_argument("--threads", type=int, default=1, help="the learner's; default: 1")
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
    sizes = ("steps", "minutes", "save_every", "threads", "num_envs", "horizon", "minibatch")
    for name in (*sizes, "epochs", "hidden", "layers"):
        if getattr(args, name) is not None and not getattr(args, name) > 0:
            parser.error(f"--{name.replace('_', '-')} must be above 0")
    if args.record < 0:
        parser.error("--record must not be below 0")
    if not 0 < given.get("share", 1) <= 1:
        parser.error("--share must be above 0, and at most 1")
    try:
        torch.zeros(1, device=args.device).cpu()
    except (AssertionError, RuntimeError, ImportError) as error:
        parser.error(f"cannot use --device {args.device}: {str(error).splitlines()[0]}")
    torch.set_num_threads(args.threads)

    path = args.out / "checkpoint.pt"
    if path.exists() != args.resume:
        parser.error(
            f"there is no {path}"
            if args.resume
            else f"{path} exists; pass --resume, or another --out"
        )
    checkpoint = torch.load(path, map_location="cpu") if args.resume else {}
    kept = checkpoint.get("settings", {})
    settings = Settings(**kept | given)
    if any(getattr(settings, name) != value for name, value in kept.items()):
        parser.error(f"a resumed run keeps its settings: {kept}")

    # A config file's own keys win over ours.
    configs: list[Any] = [{"reward": REWARD, "observation_dtype": "float16"}, settings.config]
    server: dict[str, Any] = {"address": args.address} if args.address else {"threads": 1}
    try:
        with contextlib.ExitStack() as stack:
            halves = []
            for games in filter(None, ((settings.num_envs + 1) // 2, settings.num_envs // 2)):
                envs = xworld.VectorEnv(games, configs, info_keys=["frame"], **server)
                halves.append(stack.enter_context(contextlib.closing(envs)))
                mix = settings.mix.split(",") if settings.mix else []
                for share, preset in enumerate(mix, 1):
                    envs.configure(preset, games=range(share, games, len(mix) + 1))
            config = envs.batch_spec.config
            if (config.action, config.observation) != (config.DISCRETE, config.STATE):
                parser.error("this example needs discrete actions and the state observation")
            args.out.mkdir(parents=True, exist_ok=True)
            train(halves, settings, args, checkpoint)
    except (xworld.XWorldError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Go on from the last checkpoint with --resume.")


if __name__ == "__main__":
    main()
