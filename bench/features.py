"""Times each call of an env at four sizes, with a private server and through TCP on one core.

Each figure is in microseconds a game, and then in steps of the engine alone at that size.
`measures.py` has some of these as rows of the benchmark.
"""

import contextlib
import functools
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import clients
import numpy as np
from clients import Figures

import xworld

SIZES = (1, 64, 4096, 65_536)
GAMES = 4096
WARM_UP = 4  # After so many calls, both ends have all the memory that they will use again.
GAME_STEPS = 1 << 19  # A rollout has about this many.

# Each prepares a call, and returns it with the number of games or steps that it handles.
Feature = Callable[[xworld.VectorEnv], tuple[Callable[[], object], int]]


def network(envs: xworld.VectorEnv, activation: str) -> bytes:
    """It has two hidden layers of 64, and drives straight at full throttle but for its noise."""
    dice = np.random.default_rng(0)
    shapes = [(64, len(envs.observation_names)), (64, 64), (36, 64)]
    layers = [(dice.normal(0, 0.1, shape), np.zeros(shape[0])) for shape in shapes]
    layers[-1][1][7] = 6
    return xworld.pack_weights(layers, envs.batch_spec, activation=activation)


def rollout(agent: str) -> Feature:
    def prepare(envs: xworld.VectorEnv) -> tuple[Callable[[], object], int]:
        steps = min(GAME_STEPS // envs.num_envs, 1024)
        driver = network(envs, agent) if agent in {"relu", "tanh"} else agent
        return lambda: envs.rollout(driver, steps, temperature=1), steps * envs.num_envs

    return prepare


def each_game(call: Callable[[xworld.VectorEnv, Any], object], make: Any = None) -> Feature:
    """`call` also gets what `make` has made of the envs beforehand."""
    return lambda envs: (functools.partial(call, envs, make and make(envs)), envs.num_envs)


def save_and_load(envs: xworld.VectorEnv, _: None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        envs.save_checkpoint(f"{folder}/games.xwb")
        envs.load_checkpoint(f"{folder}/games.xwb")


STEP = each_game(lambda envs, actions: envs.step(actions), lambda envs: envs.advise())
FEATURES: dict[str, tuple[Feature, dict[str, Any]]] = {
    "step": (STEP, {}),
    "step, version 1": (STEP, {"config": {"observation_version": 1}}),
    "step, terms and cost": (STEP, {"info_keys": ["terms", "cost"]}),
    "step, objects": (STEP, {"config": {"observation": "objects"}}),
    "step, pixels": (STEP, {"config": clients.PIXELS}),
    "step, SameStep": (STEP, {"autoreset_mode": "SameStep"}),
    "rollout of throttle": (rollout("throttle"), {}),
    "rollout of ReLU": (rollout("relu"), {}),
    "rollout of tanh": (rollout("tanh"), {}),
    "rollout of trained": (rollout("trained"), {}),
    "advise of scripted": (each_game(lambda envs, _: envs.advise()), {}),
    "get_state": (each_game(lambda envs, _: envs.get_state()), {}),
    "set_state": (each_game(lambda e, states: e.set_state(states), lambda e: e.get_state()), {}),
    "get_state and set_state": (each_game(lambda envs, _: envs.set_state(envs.get_state())), {}),
    "the same, packed": (each_game(lambda e, _: e.set_state(e.get_state(packed=True))), {}),
    "fork": (each_game(lambda envs, _: envs.fork(0, range(envs.num_envs))), {}),
    "configure": (each_game(lambda envs, _: envs.configure({"rivals": 3})), {}),
    "checkpoint, saved and loaded": (each_game(save_and_load), {}),
    "reset": (each_game(lambda envs, _: envs.reset(seed=0)), {}),
}


@contextlib.contextmanager
def in_mid_play(name: str, games: int, tcp: bool) -> Iterator[xworld.VectorEnv]:
    """A large batch has copies of the workload's games."""
    start = clients.workload(32).start
    with contextlib.ExitStack() as stack:
        server: dict[str, Any] = {"threads": 1}
        if tcp:
            server = {"address": stack.enter_context(clients.tcp_server())[0]}
        envs = xworld.VectorEnv(games, **FEATURES[name][1], **server)
        stack.callback(envs.close)
        envs.reset(seed=0)
        envs.set_state([start[game % len(start)] for game in range(games)])
        yield envs


def speed(name: str, games: int = GAMES, tcp: bool = False, seconds: float = 0.5) -> Figures:
    """The caller keeps each result until it has the next, as a learner does."""
    with in_mid_play(name, games, tcp) as envs:
        call, count = FEATURES[name][0](envs)
        kept: list[object] = [None]
        for _ in range(WARM_UP):
            kept[0] = call()
        calls, start = 0, time.perf_counter()
        while (spent := time.perf_counter() - start) < seconds:
            kept[0] = call()
            calls += 1
        return {"steps": calls * count / spent}


def rollouts_memory(tcp: bool) -> Figures:
    """The growth of this process's peak, against the bytes of the arrays."""
    with in_mid_play("rollout of throttle", GAMES, tcp) as envs:
        with open("/proc/self/clear_refs", "w") as file:
            file.write("5")  # This forgets the peak so far.
        before = clients.peak_memory(os.getpid())
        played = envs.rollout("throttle", 256)
        grown = clients.peak_memory(os.getpid()) - before
    arrays = [*vars(played).values(), *played.info.values()]
    return {"times its arrays": grown / sum(getattr(each, "nbytes", 0) for each in arrays)}


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    engine = {size: clients.engine_speed(size) for size in SIZES}
    print("| Call |", " | ".join(f"{size:,}{way}" for size in SIZES for way in ("", ", TCP")), "|")
    for name in FEATURES:
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            rates = [
                (speed(name, n, tcp, 0.15)["steps"], n) for n in SIZES for tcp in (False, True)
            ]
            cells = (f"{1e6 / rate:.3g} ({engine[size] / rate:.1f})" for rate, size in rates)
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
