"""Teaches a small CNN to drive from 64 x 64 pixels, by imitating the scripted agent.

The learner drives more and more itself while the teacher labels what it sees (DAgger), so that it
also learns to recover from its own mistakes. It needs torch and tqdm.
"""

import argparse
import time
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

import xworld

GAMES = 256
MEMORY = 200 * GAMES  # Pictures that are kept to learn from: 630 MB.


class Driver(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(3, 16, kernel_size=4, stride=4),
            nn.ReLU(inplace=True),
            nn.Conv2d(16, 24, kernel_size=3, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Flatten(),
            nn.Linear(24 * 8 * 8, 128),
            nn.ReLU(inplace=True),
            nn.Linear(128, 36),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.layers(pixels.permute(0, 3, 1, 2).float().sub_(110).div_(64))
        return logits

    @torch.no_grad()
    def act(self, pixels: NDArray[np.uint8]) -> NDArray[Any]:
        actions: Tensor = self(torch.from_numpy(pixels)).argmax(-1)
        return actions.numpy()


def train(driver: Driver, envs: xworld.VectorEnv, seconds: float) -> None:
    optimizer = torch.optim.Adam(driver.parameters(), fused=True)
    pictures = torch.empty((MEMORY, 64, 64, 3), dtype=torch.uint8)
    labels = torch.empty(MEMORY, dtype=torch.int64)
    pixels, _ = envs.reset(seed=xworld.seeds(0, GAMES))
    started, seen = time.monotonic(), 0
    with tqdm(total=100, disable=None, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:
        while (done := (time.monotonic() - started) / seconds) < 1:
            advice = envs.advise("scripted")
            rows = slice(seen % MEMORY, seen % MEMORY + GAMES)
            pictures[rows], labels[rows] = torch.from_numpy(pixels), torch.from_numpy(advice)
            seen += GAMES
            own = int(GAMES * min(done * 3, 1))  # The games that the learner drives.
            if own:
                advice[:own] = driver.act(pixels[:own])
            pixels = envs.step(advice)[0]

            optimizer.param_groups[0]["lr"] = 2e-3 * (1 - done)
            for _ in range(2):
                sample = torch.randint(min(seen, MEMORY), (GAMES,))
                loss = nn.functional.cross_entropy(
                    driver(pictures.index_select(0, sample)), labels[sample]
                )
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            bar.set_postfix_str(f"{seen:,} pictures, loss {loss.item():.2f}", refresh=False)
            bar.update(int(100 * done) - bar.n)


def score(driver: Driver, envs: xworld.VectorEnv) -> float:
    """The mean over each game's first episode, on seeds that training never gets."""
    pixels, _ = envs.reset(seed=2**63)
    scores = np.full(GAMES, np.nan)
    while np.isnan(scores).any():
        playing = np.isnan(scores)
        actions = np.zeros(GAMES, np.int64)
        actions[playing] = driver.act(pixels[playing])
        pixels, _, terminated, truncated, info = envs.step(actions)
        ended = playing & (terminated | truncated)
        scores[ended] = info["score"][ended]
    return float(scores.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
    parser.add_argument("--out", help="where to save the network's state_dict")
    args = parser.parse_args()
    if not args.minutes > 0:
        parser.error("--minutes must be above 0")

    torch.manual_seed(0)
    driver = Driver()
    envs = gym.make_vec("XWorldPixels-v0", GAMES, address=args.address)
    assert isinstance(envs, xworld.VectorEnv)
    train(driver, envs, args.minutes * 60)
    if args.out:
        torch.save(driver.state_dict(), args.out)
    print(f"mean score over {GAMES} unseen episodes: {score(driver, envs):,.0f}")
    envs.close()


if __name__ == "__main__":
    main()
