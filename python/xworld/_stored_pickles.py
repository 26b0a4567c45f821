"""Opens the pickles that release 0.1 stored, which name modules that it had.

Such a module comes into being only when a pickle asks for it.
"""

import importlib.abc
import importlib.machinery
import sys
import types
from typing import Any

from xworld._eval import report

_MODULES = ("env", "evaluation", "recording", "replay", "report", "seeds", "vector_env", "weights")


class _Comparison(report.Comparison):
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, episodes=0)  # The count was not stored.
        object.__setattr__(self, "__class__", report.Comparison)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        wanted = name in (f"xworld._{each}" for each in _MODULES)
        return importlib.machinery.ModuleSpec(name, self) if wanted else None

    def exec_module(self, module: types.ModuleType) -> None:
        package = sys.modules["xworld"]
        public = {name: getattr(package, name) for name in package.__all__}
        vars(module).update(public, Comparison=_Comparison)


def register() -> None:
    sys.meta_path.append(_Finder())
