"""Migrates the pickles that release 0.1 stored.

They name modules that it had. Such a module comes into being only when a pickle asks for it.
"""

import importlib.abc
import importlib.machinery
import sys
import types
from typing import Any

from xworld._eval.report import Comparison

_MODULES = ("env", "evaluation", "recording", "replay", "report", "seeds", "vector_env", "weights")


def _restore_comparison(comparison: Comparison, state: dict[str, Any]) -> None:
    vars(comparison).update({"episodes": 0} | state)  # That release did not store the count.


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        wanted = name in (f"xworld._{each}" for each in _MODULES)
        return importlib.machinery.ModuleSpec(name, self) if wanted else None

    def exec_module(self, module: types.ModuleType) -> None:
        package = sys.modules["xworld"]
        vars(module).update({name: getattr(package, name) for name in package.__all__})


def register() -> None:
    sys.meta_path.append(_Finder())
    Comparison.__setstate__ = _restore_comparison  # type: ignore[attr-defined]
