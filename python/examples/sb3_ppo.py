"""Trains an agent with Stable-Baselines3, and exports it for `xworld eval --agent sb3.xww`."""

import argparse

from stable_baselines3 import PPO
from torch import nn

import xworld
import xworld.sb3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=5_000_000)
parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
parser.add_argument("--out", default="sb3.xww")
args = parser.parse_args()

env = xworld.sb3.VecEnv(num_envs=256, address=args.address)
model = PPO(
    "MlpPolicy",
    env,
    n_steps=64,
    batch_size=1024,
    n_epochs=2,
    learning_rate=1e-3,
    seed=0,
    device="cpu",
    verbose=1,
)
model.learn(args.steps)

modules = [*model.policy.mlp_extractor.policy_net, model.policy.action_net]
layers = [
    (m.weight.detach().numpy(), m.bias.detach().numpy())
    for m in modules
    if isinstance(m, nn.Linear)
]
xworld.save_weights(args.out, layers, env.vector_env.batch_spec, activation="tanh")
env.close()
