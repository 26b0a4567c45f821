"""Trains with RLlib's PPO on several env runners, each with a private server of its own.

    pip install "xworld[rllib]"
    python rllib_ppo.py --out policy.xww
    xworld eval --agent policy.xww

It joins the Ray cluster that RAY_ADDRESS names, or else starts one on this machine.
"""

import argparse

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig

import xworld

STEPS_PER_GAME = 32  # Each iteration plays so many.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--num-envs", type=int, default=128, help="games in each runner")
    parser.add_argument("--iterations", type=int, default=60)
    parser.add_argument("--out", default="policy.xww")
    args = parser.parse_args()

    ray.init(include_dashboard=False)
    steps = args.runners * args.num_envs * STEPS_PER_GAME
    config = (
        PPOConfig()
        # The prefix makes each worker import xworld, which registers the id there. Give RLlib no
        # seed: it would add 1 for each runner, and they would share nearly all their games.
        .environment("xworld:XWorld-v1", env_config={"threads": 1})
        .env_runners(
            num_env_runners=args.runners,
            num_envs_per_env_runner=args.num_envs,
            gym_env_vectorize_mode="vector_entry_point",  # A runner's games are one batch.
        )
        .training(
            train_batch_size_per_learner=steps,
            minibatch_size=steps // 8,
            num_epochs=4,
            lr=1e-3,
            lambda_=0.95,
            entropy_coeff=0.003,
            vf_clip_param=float("inf"),  # The default of 10 would hide crashes from the critic.
        )
        .rl_module(
            model_config=DefaultModelConfig(
                fcnet_hiddens=[128, 128], fcnet_activation="relu", vf_share_layers=False
            )
        )
    )
    algorithm = config.build_algo()
    for iteration in range(1, args.iterations + 1):
        runners = algorithm.train()["env_runners"]
        # By default a return is a hundredth of the score.
        score = 100 * runners.get("episode_return_mean", float("nan"))
        print(f"iteration {iteration}: {iteration * steps:,} steps, score {score:,.0f}", flush=True)

    module = algorithm.get_module()
    layers = [
        (layer.weight.detach().cpu().numpy(), layer.bias.detach().cpu().numpy())
        for part in (module.encoder.actor_encoder, module.pi)
        for layer in part.modules()
        if isinstance(layer, torch.nn.Linear)
    ]
    env = xworld.Env({"observation_version": 1})  # That is the config of XWorld-v1.
    xworld.save_weights(args.out, layers, env.batch_spec)
    env.close()
    algorithm.stop()


if __name__ == "__main__":
    main()
