"""PPO in JAX, in one plain file. Playing a rollout and learning from it are one compiled function.

    python jax_ppo.py --out policy.xww

It needs jax and optax. If you only want a good driver, `xworld train` is far faster.
"""

import argparse
import contextlib
import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

import xworld

GAMES, HORIZON, MINIBATCHES, HIDDEN = 1024, 32, 16, 64
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 2e-3, 0.98, 0.85, 0.2, 0.005
# A crash is felt long before it shows in the score, so the learner is told of it at once.
REWARD = {"progress": 0.002, "contact": -1, "fall": -1}

# The actor scores steer, pedal, jump and boost apart, and an action's logit is its parts' sum.
ACTION = np.arange(36)
PARTS = np.hstack([np.eye(n)[ACTION // by % n] for n, by in ((3, 1), (3, 3), (2, 9), (2, 18))])
# An agent that starts at random learns to stand still, or to jump where it should steer.
FIRST_SCORES = [0.0, 1, 0, -2, -1, 2, 4, -4, 0, 0]


def make_network(key: Any, inputs: int, bias: list[float]) -> Any:
    shapes = itertools.pairwise((inputs, HIDDEN, HIDDEN, len(bias)))
    weights = [
        jax.random.normal(each, shape) / np.sqrt(3 * shape[0])
        for each, shape in zip(jax.random.split(key, 3), shapes, strict=True)
    ]
    return list(zip(weights, (jnp.zeros(HIDDEN), jnp.zeros(HIDDEN), jnp.array(bias)), strict=True))


def forward(layers: Any, x: Any) -> Any:
    for weight, bias in layers[:-1]:
        x = jax.nn.relu(x @ weight + bias)
    return x @ layers[-1][0] + layers[-1][1]


def log_probs_of(params: Any, observations: Any) -> Any:
    return jax.nn.log_softmax(forward(params["actor"], observations) @ PARTS.T)


def values_of(params: Any, observations: Any) -> Any:
    return forward(params["critic"], observations)[..., 0]


def of_actions(log_probs: Any, actions: Any) -> Any:
    return jnp.take_along_axis(log_probs, actions[:, None], 1)[:, 0]


def loss(params: Any, samples: Any) -> Any:
    observations, actions, old_log_probs, advantages, returns, played = samples
    advantages = (advantages - advantages.mean(where=played)) / (
        advantages.std(where=played) + 1e-8
    )
    log_probs = log_probs_of(params, observations)
    ratio = jnp.exp(of_actions(log_probs, actions) - old_log_probs)
    gain = jnp.minimum(ratio * advantages, ratio.clip(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(jnp.exp(log_probs) * log_probs).sum(1)
    value_loss = (values_of(params, observations) - returns) ** 2
    return (value_loss - gain - ENTROPY * entropy).mean(where=played)


def estimate_advantages(rewards: Any, values: Any, fell: Any, cut: Any) -> Any:
    """An ending step returns the episode's last observation, whose value counts unless it fell."""

    def back(later: Any, step: Any) -> Any:
        error, carries = step
        return (error + carries * later,) * 2

    errors = rewards + GAMMA * ~fell * values[1:] - values[:-1]
    steps = (errors, GAMMA * LAMBDA * ~(fell | cut))
    return jax.lax.scan(back, jnp.zeros(GAMES), steps, reverse=True)[1]


def make_update(step: Callable[..., Any], adam: Any) -> Any:
    def update(params: Any, moments: Any, games: Any, key: Any) -> Any:
        def play(games: Any, key: Any) -> Any:
            handle, seen = games
            log_probs = log_probs_of(params, seen)
            actions = jax.random.categorical(key, log_probs)
            handle, (observations, *outcome) = step(handle, actions)
            return (handle, observations), (seen, actions, of_actions(log_probs, actions), *outcome)

        def learn(learner: Any, rows: Any) -> Any:
            params, moments = learner
            gradient = jax.grad(loss)(params, [column[rows] for column in samples])
            changes, moments = adam.update(gradient, moments)
            return (optax.apply_updates(params, changes), moments), None

        keys = jax.random.split(key, HORIZON + 1)
        games, (seen, actions, log_probs, rewards, fell, cut, info) = jax.lax.scan(
            play, games, keys[1:]
        )
        values = jnp.vstack([values_of(params, seen), values_of(params, games[1])])
        advantages = estimate_advantages(rewards, values, fell, cut)
        # The step after an ending only resets the game. It ignores its action, and teaches nothing.
        columns = (
            seen,
            actions,
            log_probs,
            advantages,
            advantages + values[:-1],
            info["frame"] > 0,
        )
        samples = [column.reshape(-1, *column.shape[2:]) for column in columns]
        order = jax.random.permutation(keys[0], HORIZON * GAMES).reshape(MINIBATCHES, -1)
        params, moments = jax.lax.scan(learn, (params, moments), order)[0]
        return params, moments, games, rewards.mean()

    return jax.jit(update)


def train(envs: xworld.VectorEnv, steps: int, seed: int) -> Any:
    """Returns the actor's layers."""
    observations, _ = envs.reset(seed=xworld.seeds(seed, GAMES))
    handle, _, _, step = envs.xla()
    updates = max(steps // (HORIZON * GAMES), 1)
    actor_key, critic_key, key = jax.random.split(jax.random.key(seed), 3)
    params = {
        "actor": make_network(actor_key, observations.shape[1], FIRST_SCORES),
        "critic": make_network(critic_key, observations.shape[1], [0.0]),
    }
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * MINIBATCHES)
    adam = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate, eps=1e-6))
    update, moments, games = make_update(step, adam), adam.init(params), (handle, observations)
    for done in range(1, updates + 1):
        params, moments, games, reward = update(
            params, moments, games, jax.random.fold_in(key, done)
        )
        if done % 50 == 0 or done == updates:
            print(f"{done * HORIZON * GAMES:,} steps, reward {reward:.4f} a step", flush=True)
    return params["actor"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--out", default="policy.xww", help="the file for `xworld eval --agent`")
    parser.add_argument("--steps", type=int, default=15_000_000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
    args = parser.parse_args()
    envs = xworld.VectorEnv(GAMES, {"reward": REWARD}, address=args.address, info_keys=["frame"])
    with contextlib.closing(envs):
        *layers, (weight, bias) = train(envs, args.steps, args.seed)
        layers.append((weight @ PARTS.T, bias @ PARTS.T))
        xworld.save_weights(
            args.out, [(weight.T, bias) for weight, bias in layers], envs.batch_spec
        )


if __name__ == "__main__":
    main()
