"""Migrates the pickles that earlier releases stored.

Those of 0.1 name modules that it had. Such a module comes into being only when a pickle asks for
it. An attribute that a pickle lacks gets its value from the class.
"""

import importlib.abc
import importlib.machinery
import sys
import types
from typing import Any

from xworld._eval.aggregate import Aggregate
from xworld._eval.playback import Transitions
from xworld._eval.report import Comparison

_MODULES = ("env", "evaluation", "recording", "replay", "report", "seeds", "vector_env", "weights")
_DEFAULTS = (
    (Aggregate, "metric", "score"),
    (Comparison, "episodes", 0),
    (Transitions, "costs", None),
    (Transitions, "terms", None),
)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        wanted = name in (f"xworld._{each}" for each in _MODULES)
        return importlib.machinery.ModuleSpec(name, self) if wanted else None

    def exec_module(self, module: types.ModuleType) -> None:
        package = sys.modules["xworld"]
        vars(module).update({name: getattr(package, name) for name in package.__all__})


def register() -> None:
    sys.meta_path.append(_Finder())
    for kind, name, value in _DEFAULTS:
        setattr(kind, name, value)
