"""XWorld: thousands of driving games in lockstep. Importing this registers the Gymnasium ids."""

import gymnasium

from xworld._config import ConfigLike
from xworld._messages import Car, Config, Contact, Event, GameState, Meteor, Slab, Spec, Vec3
from xworld._seeds import seeds
from xworld._weights import save_weights
from xworld.env import Ending, Env
from xworld.errors import RequestError, ServerError, XWorldError
from xworld.evaluation import evaluate
from xworld.recording import Recording
from xworld.replay import Replay, Transitions
from xworld.report import Comparison, Report, compare
from xworld.vector_env import VectorEnv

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
        kwargs={"base_config": _base_config},
    )


def __getattr__(name: str) -> object:
    # Stable-Baselines3 is optional and slow to import.
    if name == "sb3":
        import importlib

        return importlib.import_module("xworld.sb3")
    raise AttributeError(f"module 'xworld' has no attribute {name!r}")
