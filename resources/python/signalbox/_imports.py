"""Which packages a function needs, so that the run can predict the time that a cold worker takes to import them."""

from __future__ import annotations

import dis
import importlib.util
import itertools
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType

#: The instructions of import statements, and those that set up a frame, in any version of Python.
_IMPORTING = ("IMPORT_", "LOAD_CONST", "LOAD_SMALL_INT", "STORE_FAST", "STORE_DEREF", "POP_TOP", "SWAP", "ROT_TWO",
              "EXTENDED_ARG", "RESUME", "MAKE_CELL", "COPY_FREE_VARS")


def leading_imports(code: CodeType) -> Iterator[str]:
    """Yield the modules of the import statements that a function begins with.

    A worker imports these before the call. A later import may be optional, or need what comes before it.
    """
    bytecode = dis.Bytecode(code)
    first_try = min((entry.start for entry in getattr(bytecode, "exception_entries", ())), default=sys.maxsize)
    leading = list(itertools.takewhile(lambda step: step.opname.startswith(_IMPORTING) and step.offset < first_try,
                                       bytecode))
    steps = [step for step in leading if step.opname != "EXTENDED_ARG"]
    for level, step in zip(steps, steps[2:]):
        if step.opname == "IMPORT_NAME" and level.argval == 0:
            yield step.argval


def _is_package(name: str) -> bool:
    """Whether a top-level module is one that somebody installs, unlike the standard library or a script."""
    if name in ("__main__", "cloudpickle") or not name.isidentifier():
        return False
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    if spec is None or spec.origin is None:
        return True  # It may be installed only on the endpoints, or be a namespace package.
    origin = Path(spec.origin)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(origin.parts)
    return spec.has_location and (installed or not origin.is_relative_to(sysconfig.get_path("stdlib")))


def packages_of(modules: Iterable[str]) -> list[str]:
    """Return their top-level packages in order, once each, without the standard library."""
    return list(filter(_is_package, dict.fromkeys(module.partition(".")[0] for module in modules)))
