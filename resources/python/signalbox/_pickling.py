"""Pickling with cloudpickle, which carries closures, lambdas and the contents of __main__ by value."""

from __future__ import annotations

import base64
import io
import pickle
import sys
import types
import weakref
from typing import Any, NamedTuple

import cloudpickle  # type: ignore

#: The classes of this process that have been pickled by value.
_sent_classes: weakref.WeakSet[type] = weakref.WeakSet()


class Pickle(NamedTuple):
    data: bytes
    modules: list[str]  #: Some or all of those that loading it imports.


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: list[str] = []

    def reducer_override(self, value: object) -> Any:
        reduced = super().reducer_override(value)
        if isinstance(value, types.ModuleType):
            by_value = value.__name__.partition(".")[0] in cloudpickle.list_registry_pickle_by_value()
            if sys.modules.get(value.__name__) is value and not by_value:
                self.modules.append(value.__name__)
        elif reduced is NotImplemented and isinstance(value, (type, types.FunctionType)):
            self.modules.append(value.__module__ or "")
        elif isinstance(value, type):
            _sent_classes.add(value)
        return reduced


class _Unpickler(pickle.Unpickler):
    """Leaves this process's own classes as they are.

    When an instance of a class that was sent by value comes back, cloudpickle finds the original class, and then
    overwrites its attributes with the worker's. Its methods would be left with a stale copy of their globals.
    """

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name == "_class_setstate" and module.startswith("cloudpickle"):
            return lambda cls, state: cls if cls in _sent_classes else found(cls, state)
        return found


def send_main_by_value() -> None:
    """In a process that multiprocessing has spawned, __main__ has another name, which cloudpickle does not know."""
    if (main := sys.modules["__main__"]).__name__ == "__mp_main__":
        cloudpickle.register_pickle_by_value(main)


def dump(value: object) -> Pickle:
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.dump(value)
    return Pickle(file.getvalue(), pickler.modules)


def load(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


def as_text(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")
