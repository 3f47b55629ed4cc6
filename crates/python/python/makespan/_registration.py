"""Tells Gymnasium of the environment, without importing it.

That import takes longer than most runs, and each use of the `makespan` command would pay for it.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

_ID = "makespan/Queue-v0"


def register() -> None:
    """Registers now if Gymnasium is imported, and else as soon as it is."""
    if gymnasium := sys.modules.get("gymnasium"):
        _add_to(gymnasium)
    else:
        sys.meta_path.insert(0, _Finder())


def _add_to(gymnasium: ModuleType) -> None:
    if _ID not in gymnasium.registry:
        gymnasium.register(_ID, entry_point="makespan.env:QueueEnv")


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_to(module)


class _Finder:
    """Leaves the finding to the others. It stays, since a spec may be looked up and not loaded."""

    def __init__(self) -> None:
        self._is_searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec
