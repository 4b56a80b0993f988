"""Registers the joblib back end whichever of joblib and signalbox is imported first.

joblib has no plug-ins, and importing it here would cost every program that does not use it.
"""

from __future__ import annotations

import importlib
import importlib.abc
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


def _register() -> None:
    importlib.import_module(f"{__package__}.joblib_backend")


class _Loader(importlib.abc.Loader):
    def __init__(self, real: importlib.abc.Loader) -> None:
        self._real = real

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._real
        self._real.exec_module(module)
        _register()


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "joblib":
            return None
        specs = (finder.find_spec(name, None) for finder in sys.meta_path
                 if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is not None and spec.origin is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader)
        return spec


def install() -> None:
    if hasattr(sys.modules.get("joblib"), "register_parallel_backend"):
        _register()
    else:
        sys.meta_path.insert(0, _Finder())
