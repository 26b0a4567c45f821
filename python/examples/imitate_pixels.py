"""Teaches a small CNN to drive from single 64 x 64 pictures, by imitating an agent.

The learner soon drives by itself while the teacher labels what it sees (DAgger), so that it also
learns to recover from its own mistakes. Guessing the state observation on the side teaches it what
to look at. It needs torch, tqdm, and onnxscript for --onnx.
"""

import argparse
import contextlib
import time
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

import xworld

GAMES = 512
MEMORY = 400 * GAMES  # So many pictures are kept to learn from, in 2.5 GB.
BATCH = 1024
GUESSED = 48  # The state's first values are the car, the slabs and the threat lanes.


def as_patches(pixels: Tensor) -> Tensor:
    """Orders the pixels so that each layer's inputs lie side by side."""
    return pixels.view(-1, 8, 2, 4, 8, 2, 12).permute(0, 1, 4, 2, 5, 3, 6).reshape(-1, 64 * 64 * 3)


class Driver(nn.Module):
    """Its layers see 4 x 4 pixels, then 8 x 8, then a band 8 high, and then the whole picture."""

    def __init__(self) -> None:
        super().__init__()
        sizes = [(48, 16), (4 * 16, 32), (8 * 32, 64), (8 * 64, 192), (192, 192)]
        self.layers = nn.ModuleList(nn.Linear(*size) for size in sizes)
        self.head = nn.Linear(192, 36 + GUESSED)

    def outputs(self, patches: Tensor) -> Tensor:
        """Returns the actions' scores, and then the guesses."""
        first, *rest = self.layers
        # It is quicker to centre and scale the weights than the pixels.
        weight, bias = first.get_parameter("weight") / 64, first.get_parameter("bias")
        values = nn.functional.linear(patches.view(-1, 48), weight, bias - 110 * weight.sum(1))
        for layer in rest:
            values = layer(values.relu_().view(-1, layer.get_parameter("weight").shape[1]))
        outputs: Tensor = self.head(values.relu_())
        return outputs.float()

    def forward(self, pixels: Tensor) -> Tensor:
        return self.outputs(as_patches(pixels).float())[:, :36]

    @torch.no_grad()
    def act(self, pixels: NDArray[np.uint8]) -> NDArray[Any]:
        actions: Tensor = self(torch.from_numpy(pixels)).argmax(-1)
        return actions.numpy()


@torch.no_grad()
def muon_step(matrix: Tensor, momentum: Tensor, rate: float) -> None:
    """Moves a matrix along its momentum made orthogonal (Jordan and others, 2024).

    PyTorch's own Muon does that in bfloat16, which is very slow on most CPUs.
    """
    assert matrix.grad is not None
    x = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
    x /= x.norm() + 1e-9
    for _ in range(5):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    matrix.sub_(x, alpha=rate)
    matrix.grad = None  # So Adam leaves it alone.


def train(driver: Driver, envs: xworld.VectorEnv, args: argparse.Namespace) -> None:
    adam = torch.optim.Adam(driver.parameters(), fused=True)
    matrices = [layer.get_parameter("weight") for layer in driver.layers]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    dtype = torch.bfloat16 if args.bfloat16 else torch.float32
    pictures = torch.empty((MEMORY, 64 * 64 * 3), dtype=torch.uint8)
    states = torch.empty((MEMORY, GUESSED))
    labels = torch.empty(MEMORY, dtype=torch.int64)
    seen, _ = envs.reset(seed=xworld.seeds(args.seed, GAMES))
    started, steps, done = time.monotonic(), 0, 0.0
    with (
        tqdm(total=1, disable=None, bar_format="{l_bar}{bar}| {remaining} left{postfix}") as bar,
        torch.autocast("cpu", torch.bfloat16, args.bfloat16, cache_enabled=False),
    ):
        while done < 1:
            actions = envs.advise(args.teacher)
            rows = slice(steps % MEMORY, steps % MEMORY + GAMES)
            pictures[rows] = as_patches(torch.from_numpy(seen["pixels"]))
            states[rows] = torch.from_numpy(seen["state"][:, :GUESSED]).clamp(-2, 2)
            labels[rows] = torch.from_numpy(actions)
            steps += GAMES
            own = int(GAMES * min(done * 5, 1))  # The learner drives so many games.
            with torch.no_grad():
                scores = driver.outputs(pictures[rows][:own].to(dtype))[:, :36]
            actions[:own] = scores.argmax(-1).numpy()
            seen = envs.step(actions)[0]

            sample = torch.randint(min(steps, MEMORY), (BATCH,))
            outputs = driver.outputs(pictures.index_select(0, sample).to(dtype))
            loss = nn.functional.cross_entropy(outputs[:, :36], labels[sample])
            adam.zero_grad()
            (loss + 10 * nn.functional.mse_loss(outputs[:, 36:], states[sample])).backward()
            adam.param_groups[0]["lr"] = 2e-3 * (1 - done)
            for matrix, momentum in zip(matrices, momenta, strict=True):
                muon_step(matrix, momentum, 0.02 * (1 - done))
            adam.step()

            minutes = (time.monotonic() - started) / 60
            done = minutes / args.minutes if args.minutes else steps / args.steps
            bar.set_postfix_str(f"{steps:,} steps, loss {loss.item():.2f}", refresh=False)
            bar.update(min(done, 1) - bar.n)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, default=2_000_000, help="default: 2000000")
    length.add_argument("--minutes", type=float, help="instead; such a run does not repeat")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--teacher", default="trained", help="any agent; default: trained")
    parser.add_argument("--bfloat16", action="store_true", help="faster, if the CPU has it")
    parser.add_argument("--address", help="HOST:PORT of a running server; default: start one")
    parser.add_argument("--out", help="where to save the network's state_dict")
    parser.add_argument("--onnx", help="where to save it for `xworld eval --agent`")
    args = parser.parse_args()
    if not (args.steps if args.minutes is None else args.minutes) > 0:
        parser.error("--steps and --minutes must be above 0")

    torch.manual_seed(args.seed)
    driver = Driver()
    config = {"observation": "both"}
    with contextlib.closing(xworld.VectorEnv(GAMES, config, address=args.address)) as envs:
        train(driver, envs, args)
    if args.out:
        torch.save(driver.state_dict(), args.out)
    if args.onnx:
        two = torch.zeros((2, 64, 64, 3), dtype=torch.uint8)
        games = {0: torch.export.Dim("games")}
        torch.onnx.export(
            driver.eval(),
            (two,),
            args.onnx,
            dynamic_shapes=[games],
            external_data=False,
            verbose=False,
        )
    config = {"observation": "pixels"}
    report = xworld.evaluate(driver.act, config=config, episodes=64, address=args.address)
    print(f"mean score over 64 unseen episodes: {report.scores.mean():,.0f}")


if __name__ == "__main__":
    main()
