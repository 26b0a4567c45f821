"""Times one other environment on one thread, with random actions, and prints its steps/s.

bench/timings.py runs this with a Python that has the peer.
"""

import sys
import time
from typing import Any

import numpy as np

SECONDS = 1.0


def make(name: str) -> tuple[Any, int, int]:
    """The envs, their number and that of their actions. Each has the batch size that suits it."""
    if name == "enduro":
        from pufferlib.ocean.enduro.enduro import Enduro

        envs = Enduro(num_envs=1024)
        envs.reset(0)
        return envs, envs.num_agents, envs.single_action_space.n

    import envpool

    envs = envpool.make(name, env_type="gymnasium", num_envs=64, num_threads=1)
    envs.reset()
    return envs, 64, envs.action_space.n


def main() -> None:
    envs, games, choices = make(sys.argv[1])
    actions = np.random.default_rng(0).integers(choices, size=(256, games), dtype=np.int32)
    for _ in range(2):  # The first time gets the games under way.
        start, steps = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < SECONDS:
            envs.step(actions[steps % len(actions)])
            steps += 1
    print(steps * games / seconds)


if __name__ == "__main__":
    main()
