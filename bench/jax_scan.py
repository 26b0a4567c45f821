"""Measures steps inside JAX's `lax.scan` against `envs.step`, in turns on one core.

It starts itself again in the environment of tools/envs/jax.lock.
"""

import contextlib
import importlib.util
import os
import sys
import time
from functools import partial
from typing import Any

import clients
import numpy as np
from training import best_of_turns, show

GAMES = 4096


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # JAX's threads inherit it.
    import jax

    played = clients.workload(1024, GAMES)
    actions = jax.numpy.asarray(np.stack(clients.actions_of(played)))

    def from_start(envs: Any, play: Any) -> float:
        envs.reset(seed=list(played.seeds))
        envs.set_state(played.start)
        return float(play()["steps"])

    def measure(**server: Any) -> None:
        with contextlib.closing(clients.in_mid_play(played, **server)) as envs:
            handle, _, _, step = envs.xla()

            def run(actions: Any) -> Any:
                def body(last: Any, actions: Any) -> Any:
                    return step(last[0], actions), None

                return jax.lax.scan(body, step(handle, actions[0]), actions[1:])[0][1]

            compiled = jax.jit(run).lower(actions).compile()

            def scan() -> clients.Figures:
                start = time.perf_counter()
                scores = np.asarray(compiled(actions)[4]["score"])
                seconds = time.perf_counter() - start
                if scores.tolist() != np.array(played.final_scores, np.float32).tolist():
                    raise RuntimeError("the replayed games diverged from the recorded ones")
                return {"steps": actions.size / seconds}

            ways = {
                "envs.step": partial(from_start, envs, partial(clients.step_through, envs, played)),
                "lax.scan": partial(from_start, envs, scan),
            }
            show(best_of_turns(ways), ("lax.scan", "envs.step", 0.7))

    print("With a private server:")
    measure(threads=1)
    print("Through TCP:")
    with clients.tcp_server() as (address, _):
        measure(address=address)


if __name__ == "__main__":
    if importlib.util.find_spec("jax") is None:
        again = 'source "$0/tools/toolchain.sh" && exec "$(environment jax)/bin/python" "$1"'
        os.execvp("bash", ["bash", "-ec", again, str(clients.XWORLD.parent), sys.argv[0]])
    main()
