"""Makes pickled calls, one after another. start_worker.sh reads this file from descriptor 3, and runs it.

Lines of JSON follow it there. Pickles are in base64.

    {"interpreter", "initializer", "cloudpickle": {FILE: SOURCE}}      once, first
    {"define": ID, "callable", "imports", "path"}                      before the first call of a function
    {"function": ID, "env", "args": {"call", "callable"}}              a call

Each call gets an answer (see core/agent/answer.h) that holds a line of JSON, then a pickle of the value or exception.
Under an agent, answers go to descriptor 3. Without one there is a single call, whose answer goes to descriptor 4 and
may take SIGNALBOX_ANSWER_LIMIT bytes.
"""
from __future__ import annotations

import binascii
import contextlib
import faulthandler
import importlib
import importlib.util
import io
import json
import os
import pickle
import re
import sys
import threading
import time
import traceback
import types
from multiprocessing.reduction import ForkingPickler
from typing import Any, Callable

LONGEST_TEXT = 1000
LONGEST_TRACEBACK = 100_000
LARGEST_SHOWN = 1 << 20  # Bytes of pickle. The repr of a larger value would cost more than it tells.


def provide_cloudpickle(encoded: dict[str, str]) -> None:
    """Puts the submitter's cloudpickle on the path, unless the same one is there."""
    files = {name: binascii.a2b_base64(source) for name, source in encoded.items()}

    def differs(folder: str, name: str) -> bool:
        with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb") as file:
            return file.read() != files[name]
        return True

    own = importlib.util.find_spec("cloudpickle")
    if not any(own is None or differs(os.path.dirname(own.origin or ""), name) for name in files):
        return
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    entry = os.path.join(cache, "signalbox", "python-%08x" % binascii.crc32(b"".join(files.values())))
    folder = os.path.join(entry, "cloudpickle")
    with contextlib.suppress(OSError):
        os.makedirs(folder, 0o700, exist_ok=True)
        for name, source in files.items():
            if differs(folder, name):
                draft = os.path.join(folder, os.urandom(8).hex())
                with open(draft, "wb") as file:
                    file.write(source)
                os.replace(draft, os.path.join(folder, name))
        sys.path.insert(0, entry)


def adopt_path(theirs: list[str], same_interpreter: bool) -> None:
    """Finds modules where the submitter does, then in the working folder. Another Python keeps its own libraries."""
    here = os.getcwd()
    if same_interpreter:
        sys.path[:] = [entry for entry in sys.path if entry not in theirs and entry != here] + theirs
    else:
        library = re.compile(r"/python\d[.\d]*(\.zip|/|$)|-packages(/|$)")
        sys.path[:0] = [entry for entry in theirs if entry not in sys.path and not library.search(entry)]
    if here not in sys.path:
        sys.path.append(here)
    importlib.invalidate_caches()


def send_by_value(_pickler: object, value: object) -> Any:
    """Lets multiprocessing pass on the functions and classes that came by value, which no module here holds."""
    if isinstance(value, (type, types.FunctionType)):
        found: object = sys.modules.get(value.__module__)
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        if found is not value:
            return pickle.loads, (dumps(value),)
    return NotImplemented


def dumps(value: object) -> bytes:
    pickled: bytes = sys.modules.get("cloudpickle", pickle).dumps(value)
    return pickled


def shorten(text: str, most: int) -> str:
    text = text if len(text) <= most else text[:most // 2 - 2] + " ... " + text[3 - most // 2:]
    return text.encode(errors="backslashreplace").decode()


def show(how: Callable[[object], str], value: object) -> str:
    try:
        return shorten(how(value), LONGEST_TEXT)
    except Exception:
        return f"<{type(value).__name__} that cannot be shown>"


def describe_value(value: object) -> tuple[dict[str, Any], bytes]:
    pickled = dumps(value)
    if len(pickled) > LARGEST_SHOWN:
        return {"text": f"<{type(value).__name__}, {len(pickled):,} bytes when pickled>"}, pickled
    return {"text": show(repr, value)}, pickled


def describe_exception(error: BaseException) -> tuple[dict[str, Any], bytes]:
    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    lines = traceback.format_exception(kind, error, error.__traceback__)
    trace = "".join(line for line in lines if not line.startswith(('  File "<signalbox', '  File "<frozen importlib')))
    try:
        pickled = dumps(error)
    except Exception:
        pickled = b""
    return {"type": module + kind.__qualname__, "text": show(str, error),
            "traceback": shorten(trace, LONGEST_TRACEBACK)}, pickled


class ImportTimer:
    """Times the main thread's imports. What a package imports in its turn counts as its own time.

    Every import of a new module goes through importlib's _find_and_load, whether from a statement, pickle or C.
    """

    def __init__(self) -> None:
        self.importlib: Any = sys.modules["_frozen_importlib"]
        self.load = self.importlib._find_and_load
        self.importlib._find_and_load = self.timed_load
        self.thread = threading.get_ident()
        self.total = 0.0
        self.packages: dict[str, float] = {}  # Those that the present call has brought in.

    def timed_load(self, name: str, importer: object) -> object:
        if threading.get_ident() != self.thread:
            return self.load(name, importer)
        package = name.partition(".")[0]
        new = package not in sys.modules or package in self.packages
        self.importlib._find_and_load = self.load
        began = time.monotonic()
        try:
            return self.load(name, importer)
        finally:
            seconds = time.monotonic() - began
            self.importlib._find_and_load = self.timed_load
            self.total += seconds
            if new and package in sys.modules:
                self.packages[package] = self.packages.get(package, 0.0) + seconds

    def clock(self) -> float:
        """Seconds, on a clock that stands still during imports."""
        return time.monotonic() - self.total


class LastingGlobals:
    """A function that comes by value brings a new copy of its globals each time. This keeps, as a module would, those
    of the initializer and those that calls assign. The initializer's classes keep their attributes too."""

    def __init__(self) -> None:
        self.by_module: dict[str, dict[str, Any]] = {}
        self.lent: dict[int, tuple[dict[str, Any], dict[str, object]]] = {}  # Each with a copy from before the call.
        self.new_classes: list[type] = []
        self.kept_classes: list[type] = []

    def lend(self, names: dict[str, Any]) -> None:
        names.update(self.by_module.get(names.get("__name__", ""), {}))
        self.lent[id(names)] = names, dict(names)

    def keep_all(self) -> None:
        self.by_module.update({names.get("__name__", ""): names for names, _ in self.lent.values()})
        self.lent.clear()
        self.kept_classes += self.new_classes

    def keep_assigned(self) -> None:
        for names, before in self.lent.values():
            self.by_module.setdefault(names.get("__name__", ""), {}).update(
                {name: value for name, value in list(names.items()) if before.get(name, self) is not value})
        self.lent.clear()
        self.new_classes.clear()


class Loader(pickle.Unpickler):
    """Steps in where cloudpickle fills in a function or class that has come by value."""

    def __init__(self, pickled: bytes, lasting: LastingGlobals) -> None:
        super().__init__(io.BytesIO(pickled))
        self.lasting = lasting

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name not in ("_function_setstate", "_class_setstate") or "cloudpickle" not in module:
            return found
        lasting = self.lasting

        def fill_function(function: types.FunctionType, state: object) -> None:
            found(function, state)
            lasting.lend(function.__globals__)

        def fill_class(kind: type, state: object) -> None:
            if kind not in lasting.kept_classes:
                found(kind, state)
                lasting.new_classes.append(kind)

        return fill_function if name == "_function_setstate" else fill_class


class Worker:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.same_interpreter = setup["interpreter"] == sys.executable
        self.initializer = binascii.a2b_base64(setup["initializer"])
        self.functions: dict[int, bytes] = {}
        self.wanted_imports: list[str] = []
        self.lasting = LastingGlobals()
        provide_cloudpickle(setup["cloudpickle"])
        with contextlib.suppress(ImportError):  # A call whose pickles need it will say so.
            importlib.import_module("cloudpickle")
        setattr(ForkingPickler, "reducer_override", send_by_value)
        self.imports = ImportTimer()

    def define(self, function: dict[str, Any]) -> None:
        self.functions[function["define"]] = binascii.a2b_base64(function["callable"])
        self.wanted_imports += function["imports"]
        adopt_path(function["path"], self.same_interpreter)

    def load(self, pickled: bytes) -> Any:
        return Loader(pickled, self.lasting).load()

    def prepare(self) -> None:
        if self.initializer:
            initializer, args = self.load(self.initializer)
            initializer(*args)
            self.lasting.keep_all()
            self.initializer = b""
        while self.wanted_imports:
            with contextlib.suppress(Exception):  # If the call needs the package, loading it fails again.
                importlib.import_module(self.wanted_imports.pop(0))

    def load_call(self, request: dict[str, Any]) -> tuple[Callable[..., object], Any, Any]:
        given = request.pop("args")
        if not isinstance(given, dict) or "call" not in given:
            raise ValueError('the arguments of a pickled function must be {"call": PICKLE}')
        own = binascii.a2b_base64(given.get("callable") or "")
        function = self.load(own or self.functions[request["function"]])
        args, kwargs = self.load(binascii.a2b_base64(given["call"]))
        return function, args, kwargs

    def call(self, request: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
        os.environ.update(request["env"])
        self.imports.packages = {}
        began = None
        try:
            self.prepare()
            function, args, kwargs = self.load_call(request)
            began = self.imports.clock()
            facts, pickled = describe_value(function(*args, **kwargs))
        except BaseException as error:
            facts, pickled = describe_exception(error)
            facts["missing_module"] = began is None and isinstance(error, ModuleNotFoundError)
        facts["seconds"] = 0 if began is None else self.imports.clock() - began
        facts["imports"] = self.imports.packages
        self.lasting.keep_assigned()
        return facts, pickled


def find_flushers() -> list[Callable[[], object]]:
    """What has to be called so that all that a call has printed, from C too, counts as its own output."""
    flushers: list[Callable[[], object]] = [sys.stdout.flush, sys.stderr.flush]
    with contextlib.suppress(ImportError, OSError):
        import ctypes
        flush = ctypes.CDLL(None).fflush
        flushers.append(lambda: flush(None))
    return flushers


def heading(facts: dict[str, Any], pickled: bytes) -> bytes:
    line = json.dumps(facts).encode() + b"\n"
    return b"signalbox-answer %d\n%s" % (len(line) + len(pickled), line)


def serve(requests: io.BufferedReader) -> None:
    limit = int(os.environ.pop("SIGNALBOX_ANSWER_LIMIT", -1))
    alone = limit >= 0
    answers = open(4 if alone else os.dup(3), "wb", 1 << 16)
    for stream in (requests, answers):
        os.set_inheritable(stream.fileno(), False)
    faulthandler.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    flushers = find_flushers()
    process, folder = os.getpid(), os.open(".", os.O_PATH)
    worker = Worker(json.loads(requests.readline()))
    for request in map(json.loads, requests):
        if "define" in request:
            worker.define(request)
            continue
        facts, pickled = worker.call(request)
        for flush in flushers:
            with contextlib.suppress(OSError, ValueError):
                flush()
        if os.getpid() != process:  # The call has forked, and the child has returned from it too.
            os._exit(0)
        if alone and len(heading(facts, pickled)) + len(pickled) > limit:
            refusal, pickled = describe_exception(OverflowError(
                f"the result takes {len(pickled):,} bytes, and this endpoint brings back {limit:,} at most "
                "(max_output, or 3 MiB on Globus). Write it to a file"))
            facts.update(refusal)
        answers.write(heading(facts, pickled))
        answers.write(pickled)
        answers.flush()
        if alone:
            sys.exit("type" in facts)
        del pickled
        os.fchdir(folder)


if __name__ == "signalbox_worker":
    serve(sys.modules["__main__"].requests)
