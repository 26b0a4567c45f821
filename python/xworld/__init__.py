"""XWorld: thousands of driving games in lockstep. Importing this registers the Gymnasium ids."""

import importlib
import inspect

import gymnasium

from xworld import _stored_pickles
from xworld._client.config import ConfigLike
from xworld._client.recording import Recording
from xworld._envs.env import Ending, Env
from xworld._envs.frame_stack import FrameStack
from xworld._envs.race_env import RaceEnv
from xworld._envs.rollout import Rollout
from xworld._envs.seeds import seeds
from xworld._envs.vector_env import VectorEnv
from xworld._errors import RequestError, ServerError, XWorldError
from xworld._eval.aggregate import Aggregate, aggregate
from xworld._eval.evaluation import evaluate
from xworld._eval.playback import Transitions
from xworld._eval.replay import Replay
from xworld._eval.report import Comparison, Interval, Report, Reports, compare
from xworld._eval.tournament import Tournament, race
from xworld._eval.training import TrainingRun, TrainingRuns, train
from xworld._eval.weights import load_weights, pack_weights, save_weights
from xworld._messages import (
    Car,
    Config,
    Contact,
    Controls,
    EpisodeRecord,
    Event,
    GameState,
    Meteor,
    Player,
    Slab,
    Spec,
    Totals,
    Vec3,
)

__version__ = "0.3.0"

__all__ = [
    "Aggregate",
    "Car",
    "Comparison",
    "Config",
    "ConfigLike",
    "Contact",
    "Controls",
    "Ending",
    "Env",
    "EpisodeRecord",
    "Event",
    "FrameStack",
    "GameState",
    "Interval",
    "Meteor",
    "Player",
    "RaceEnv",
    "Recording",
    "Replay",
    "Report",
    "Reports",
    "RequestError",
    "Rollout",
    "ServerError",
    "Slab",
    "Spec",
    "Totals",
    "Tournament",
    "TrainingRun",
    "TrainingRuns",
    "Transitions",
    "Vec3",
    "VectorEnv",
    "XWorldError",
    "aggregate",
    "compare",
    "evaluate",
    "load_weights",
    "pack_weights",
    "race",
    "save_weights",
    "seeds",
    "train",
]

# Pickles and tracebacks name a class or function by its module, which must be one that stays.
for _name in __all__:
    if inspect.isclass(_public := globals()[_name]) or inspect.isfunction(_public):
        _public.__module__ = __name__
_stored_pickles.register()

# The engine truncates episodes itself, so no id has a max_episode_steps.
_BASE_CONFIGS = {
    "XWorld-v0": None,
    "XWorld-v1": {"observation_version": 1},
    "XWorldExtra-v0": "extra",
    "XWorldVaried-v0": "varied",
    "XWorldPixels-v0": {"observation": "pixels"},
}
for _id, _base_config in _BASE_CONFIGS.items():
    gymnasium.register(
        _id,
        entry_point="xworld:Env",
        vector_entry_point="xworld:VectorEnv",
        kwargs={"_base_config": _base_config},
    )
gymnasium.register(
    "XWorldRace-v0",
    entry_point="xworld:Env",
    vector_entry_point="xworld:VectorEnv",
    kwargs={"opponents": ["trained"]},
)


def __getattr__(name: str) -> object:
    # The adapters' libraries are optional, and slow to import.
    if name in {"minari", "pettingzoo", "sb3", "tianshou"}:
        return importlib.import_module(f"xworld.{name}")
    raise AttributeError(f"module 'xworld' has no attribute {name!r}")
