"""Times one other environment on one thread, with random actions, and prints its steps/s.

bench/measures.py runs this with a Python that has the peer.
"""

import sys
import sysconfig
import time
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from typing import Any

import numpy as np

SECONDS = 1.0


def enduro(games: int) -> Callable[[Any], None]:
    """PufferLib's package needs much more to be imported, so this loads the compiled env alone."""
    (path,) = Path(sysconfig.get_path("platlib"), "pufferlib").rglob("cy_enduro*.so")
    module = ExtensionFileLoader("cy_enduro", str(path)).load_module()
    actions = np.zeros(games, np.int32)
    observations, rewards = np.zeros((games, 68), np.float32), np.zeros(games, np.float32)
    arrays = (observations, actions, rewards, *np.zeros((2, games), np.uint8))
    envs = module.CyEnduro(*arrays, games)
    envs.reset()

    def step(chosen: Any) -> None:
        arrays[1][:] = chosen  # The env points into all of them, so they must live as long as it.
        envs.step()

    return step


def make(name: str) -> tuple[Callable[[Any], None], int, int]:
    """The step, the number of games and that of actions. Each has the batch size that suits it."""
    if name == "enduro":
        return enduro(1024), 1024, 9

    import envpool

    envs = envpool.make(name, env_type="gymnasium", num_envs=64, num_threads=1)
    envs.reset()
    return envs.step, 64, envs.action_space.n


def main() -> None:
    step, games, choices = make(sys.argv[1])
    actions = np.random.default_rng(0).integers(choices, size=(256, games), dtype=np.int32)
    for _ in range(2):  # The first time gets the games under way.
        start, steps = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < SECONDS:
            step(actions[steps % len(actions)])
            steps += 1
    print(steps * games / seconds)


if __name__ == "__main__":
    main()
