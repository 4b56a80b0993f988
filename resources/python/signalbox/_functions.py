"""How callables become a run's functions, by which it learns run times."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from . import _imports, _pickling
from ._console import Connection, Message

# The run copies its catalog for each new function, so their number and their size have bounds. Past these, a callable
# travels with each of its calls.
_MOST_FUNCTIONS = 500
_MOST_BYTES = 160 << 20
_OVERFLOW_NAME = "python"
#: A smaller callable costs too little to send again to be worth a function of its own.
_LARGE_BYTES = 16 << 10
_MOST_REMEMBERED = 1024


class PickledCallable(NamedTuple):
    name: str
    pickle: _pickling.Pickle
    code: CodeType | None  #: Of the function that does its work, if that is written in Python.


def _innermost(function: object) -> object:
    while isinstance(function, functools.partial):
        function = function.func
    return function


def code_of(function: object) -> CodeType | None:
    code = getattr(_innermost(function), "__code__", None)
    return code if isinstance(code, CodeType) else None


def name_of(function: object) -> str:
    """Return a name such as "sweep.fit" or "sweep.main.lambda:12", which is the same in the next run."""
    function = _innermost(function)
    named = function if isinstance(getattr(function, "__qualname__", None), str) else type(function)
    name = getattr(named, "__qualname__").replace(".<locals>", "")
    if code := code_of(function):
        name = name.replace("<lambda>", f"lambda:{code.co_firstlineno}")
    module = getattr(named, "__module__", None) or "builtins"
    if module in ("__main__", "__mp_main__"):
        module = Path(getattr(sys.modules[module], "__file__", None) or "main").stem
    return f"{module}.{name}"


class Functions:
    """The functions that an executor has registered. Callables of one name share a function, however many they are."""

    def __init__(self, initializer: bytes) -> None:
        self._initializer = _pickling.as_text(initializer)
        self._names: set[str] = set()
        self._holders: dict[tuple[str, bytes], str] = {}  # By a callable's name and pickle.
        self._bytes = 0
        self._large_seen: set[int] = set()

    def place(self, callable_: PickledCallable, connection: Connection) -> tuple[str, bytes]:
        """Return the function for a call, and the pickle that the call must bring, which may be empty.

        A new function is registered first, which may raise Refusal.
        """
        name, data = callable_.name, callable_.pickle.data
        if holder := self._holders.get((name, data)):
            return holder, b""
        room = len(self._names) < _MOST_FUNCTIONS
        fits = self._bytes + len(data) <= _MOST_BYTES
        if name not in self._names:
            if not room:
                if _OVERFLOW_NAME not in self._names:
                    self._register(_OVERFLOW_NAME, b"", [], connection)
                return _OVERFLOW_NAME, data
            holder = name
        elif room and fits and self._is_large_and_repeated(data):
            holder = f"{name}#{len(self._names)}"
        else:
            return name, data
        leading = _imports.leading_imports(callable_.code) if callable_.code else ()
        imports = _imports.packages_of([*callable_.pickle.modules, *leading])
        self._register(holder, data if fits else b"", imports, connection)
        if not fits:
            return holder, data
        self._holders[name, data] = holder
        self._bytes += len(data)
        return holder, b""

    def _is_large_and_repeated(self, data: bytes) -> bool:
        if len(data) < _LARGE_BYTES:
            return False
        if len(self._large_seen) >= _MOST_REMEMBERED:
            self._large_seen.clear()
        repeated = hash(data) in self._large_seen
        self._large_seen.add(hash(data))
        return repeated

    def _register(self, name: str, data: bytes, imports: list[str], connection: Connection) -> None:
        pickled: Message = {
            "callable": _pickling.as_text(data),
            "initializer": self._initializer,
            "interpreter": sys.executable,
            "version": "{}.{}".format(*sys.version_info),
            "path": [os.path.abspath(folder) for folder in sys.path if isinstance(folder, str)],
        }
        connection.ask("register", functions=[{"name": name, "imports": imports, "pickled": pickled}])
        self._names.add(name)
