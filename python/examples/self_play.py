"""Trains a racer by PPO, against a pool of its own earlier versions.

    python self_play.py --start agents/trained.xww --out runs/racer

The server drives the opponents. Each new version joins the pool, and the games draw theirs from it,
the first one more often than the rest. It needs torch, tensorboard, tqdm, and ppo.py beside it.
"""

import argparse
import collections
import contextlib
import dataclasses
import sys
from pathlib import Path

import torch
from ppo import Muon, Policy, Settings, as_tensors, update
from tqdm import tqdm

import xworld

GAMES = 1024
POOL = 8  # The versions that are kept, beside the first.
FIRST_SHARE = 0.5  # The first policy drives this share of the opponents.
WARM_UP = 0.03  # The new critic learns alone for this share of the steps.
# Whoever is out first loses, and a slower car is left behind.
REWARD = {"progress": 0.01, "contact": -3.0, "fall": -6.0, "place": 1.0}
# A duel is often lost by a few lengths. What steering and lifting cost in speed is too slight to be
# learnt from the progress, so the learner is told.
STEERING_COST = 0.01
LIFTING_COST = 0.2
SETTINGS = Settings(minibatch=8192, entropy=0.003, value_weight=1, mirror=1, share=0.25)


def policy_from(path: Path) -> Policy:
    """Loads the network from a file that ppo.py wrote."""
    layers = [tuple(map(torch.from_numpy, layer)) for layer in xworld.load_weights(path)]
    hidden, inputs = layers[0][0].shape
    policy = Policy(inputs, hidden, layers=len(layers) - 1)
    to_parts = torch.linalg.pinv(policy.parts_of_action)
    layers[-1] = tuple(to_parts @ part for part in layers[-1])
    with torch.no_grad():
        for parameter, value in zip(policy.actor.parameters(), sum(layers, ()), strict=True):
            parameter.copy_(value)
    return policy


def draw_opponents(envs: xworld.VectorEnv, pool: list[bytes], count: int) -> None:
    """Neighbouring games get the same ones, which is quicker for the server."""
    odds = torch.tensor([FIRST_SHARE] + [(1 - FIRST_SHARE) / POOL] * (len(pool) - 1))
    for games in torch.arange(envs.num_envs).tensor_split(POOL):
        drawn = torch.multinomial(odds, count, replacement=True)
        envs.set_opponents([pool[version] for version in drawn], games)


def train(policy: Policy, envs: xworld.VectorEnv, args: argparse.Namespace) -> None:
    actor = {"params": policy.actor.parameters()}
    adam = torch.optim.Adam([actor, {"params": policy.critic.parameters()}], eps=1e-6, fused=True)
    muon = Muon([layer.get_parameter("weight") for layer in policy.actor[:-1:2]])
    adam.register_step_pre_hook(lambda *_: muon.take_gradients())
    pool = [policy.agent(envs.batch_spec)]
    places: collections.deque[int] = collections.deque(maxlen=envs.num_envs)
    envs.configure({"weather": "rain"}, range(0, envs.num_envs, 3))  # Where most races are lost.
    envs.reset(seed=xworld.seeds(args.seed, envs.num_envs))
    steps = 0
    with tqdm(total=args.steps, unit_scale=True, disable=None) as bar:
        while (left := 1 - steps / args.steps) > 0:
            rollout = envs.rollout(policy.agent(envs.batch_spec), SETTINGS.horizon, temperature=1)
            pace = left * (1 - left >= WARM_UP)
            adam.param_groups[0]["lr"] = args.pace * SETTINGS.learning_rate * pace
            adam.param_groups[1]["lr"] = 5 * SETTINGS.learning_rate * left
            muon.param_groups[0]["lr"] = args.pace * SETTINGS.muon_rate * pace
            settings = dataclasses.replace(SETTINGS, entropy=SETTINGS.entropy * left)
            games = as_tensors(rollout, torch.device("cpu"))
            steers, lifts = games.actions % 3 != 1, games.actions // 3 % 3 != 2
            games.rewards.sub_(STEERING_COST * steers + LIFTING_COST * lifts)
            update(policy, adam, games, settings)

            steps += rollout.rewards.size
            places.extend(race.players[0].place for race in rollout.episodes)
            summary = f"it won {places.count(1):,} of its last {len(places):,} races"
            bar.set_postfix_str(summary, refresh=False)
            bar.update(min(steps, args.steps) - bar.n)
            if steps % args.add_every < rollout.rewards.size or steps >= args.steps:
                agent = policy.agent(envs.batch_spec)
                (args.out / f"{steps:012}.xww").write_bytes(agent)
                pool = [pool[0], *pool[1:][1 - POOL :], agent]
                draw_opponents(envs, pool, args.players - 1)
                if bar.disable:
                    print(f"{steps:,} steps: {summary}", flush=True)
    (args.out / "racer.xww").write_bytes(pool[-1])
    print(f"Race it with: xworld race --agent {args.out / 'racer.xww'},trained")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--start", type=Path, required=True, help="a policy.xww of ppo.py")
    parser.add_argument("--out", type=Path, default=Path("runs/racer"), help="a new folder")
    parser.add_argument("--steps", type=int, default=40_000_000, help="default: 40000000")
    parser.add_argument("--add-every", type=int, default=2_000_000, help="steps; default: 2000000")
    parser.add_argument("--pace", type=float, default=0.3, help="of ppo.py's rates; default: 0.3")
    parser.add_argument("--players", type=int, choices=range(2, 9), default=2)
    parser.add_argument("--config", default="normal")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
    args = parser.parse_args()
    if not min(args.steps, args.add_every, args.pace) > 0:
        parser.error("--steps, --add-every and --pace must be above 0")
    if any(args.out.glob("*.xww")):
        parser.error(f"{args.out} holds an earlier run; choose another --out")
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    try:
        policy = policy_from(args.start)
        envs = xworld.VectorEnv(
            GAMES,
            [{"reward": REWARD, "observation_dtype": "float16"}, args.config],
            opponents=[args.start] * (args.players - 1),
            info_keys=["frame"],
            address=args.address,
        )
        with contextlib.closing(envs):
            args.out.mkdir(parents=True, exist_ok=True)
            train(policy, envs, args)
    except (xworld.XWorldError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
