"""XWorld: thousands of driving games in lockstep. Importing this registers the Gymnasium ids."""

import gymnasium

from xworld._config import ConfigLike
from xworld._env import Ending, Env
from xworld._errors import RequestError, ServerError, XWorldError
from xworld._evaluation import evaluate
from xworld._messages import Car, Config, Contact, Event, GameState, Meteor, Slab, Spec, Vec3
from xworld._recording import Recording
from xworld._replay import Replay, Transitions
from xworld._report import Comparison, Interval, Report, compare
from xworld._seeds import seeds
from xworld._vector_env import VectorEnv
from xworld._weights import save_weights

__version__ = "0.1.0"

__all__ = [
    "Car",
    "Comparison",
    "Config",
    "ConfigLike",
    "Contact",
    "Ending",
    "Env",
    "Event",
    "GameState",
    "Interval",
    "Meteor",
    "Recording",
    "Replay",
    "Report",
    "RequestError",
    "ServerError",
    "Slab",
    "Spec",
    "Transitions",
    "Vec3",
    "VectorEnv",
    "XWorldError",
    "compare",
    "evaluate",
    "save_weights",
    "seeds",
]

# Pickles and tracebacks name a class by its module, so those that get there have the public one.
for _class in (Comparison, Ending, Interval, RequestError, ServerError, Transitions, XWorldError):
    _class.__module__ = __name__

# The engine truncates episodes itself, so no id has a max_episode_steps.
_BASE_CONFIGS = {
    "XWorld-v0": None,
    "XWorldExtra-v0": "extra",
    "XWorldPixels-v0": {"observation": "pixels"},
}
for _id, _base_config in _BASE_CONFIGS.items():
    gymnasium.register(
        _id,
        entry_point="xworld:Env",
        vector_entry_point="xworld:VectorEnv",
        kwargs={"_base_config": _base_config},
    )


def __getattr__(name: str) -> object:
    # Stable-Baselines3 is optional and slow to import.
    if name == "sb3":
        import importlib

        return importlib.import_module("xworld.sb3")
    raise AttributeError(f"module 'xworld' has no attribute {name!r}")
