"""Calls a task's Python function, and prints its value or its exception as one line of JSON.

It runs as `python3 -c`, on hosts whose Python may be old. The call comes on standard input, because an argument holds
only 128 KiB.
"""
import atexit
import binascii
import importlib
import json
import os
import sys
import traceback
import types

MODULE = "signalbox_task"


class WorkerSupport:
    """Lets a new interpreter import the task's module, as the workers of a spawn or forkserver pool must.

    They inherit sys.path, so the module is written to a folder on it. That waits until multiprocessing is imported.
    """

    def __init__(self, path: str, source: bytes) -> None:
        self.text = "__file__ = {0!a}\nexec(compile({1!a}, {0!a}, 'exec'))\n".format(path, source)
        self.owner = os.getpid()
        self.folder = ""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "multiprocessing" and not self.folder:
            import tempfile
            self.folder = tempfile.mkdtemp(prefix="signalbox-")
            with open(os.path.join(self.folder, MODULE + ".py"), "w") as module:
                module.write(self.text)
            sys.path.append(self.folder)

    def remove(self) -> None:
        if self.folder and os.getpid() == self.owner:
            import shutil
            shutil.rmtree(self.folder, ignore_errors=True)


def load(path: str, source: bytes) -> types.ModuleType:
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = path
    exec(compile(source, path, "exec"), vars(module))
    return module


def support_workers(path: str, source: bytes) -> None:
    support = WorkerSupport(path, source)
    atexit.register(support.remove)
    sys.meta_path.insert(0, support)
    if "multiprocessing" in sys.modules:
        support.find_spec("multiprocessing")


def as_json(value: object) -> str:
    """Anything that JSON lacks becomes a string, with a warning that Signalbox picks up from standard error."""
    changed = set()

    def plain(other: object) -> object:
        if hasattr(other, "tolist"):
            return other.tolist()
        changed.add(type(other).__name__)
        return repr(other)

    def constant(name: str) -> str:
        changed.add(name)
        return name

    text = json.dumps({"value": json.loads(json.dumps(value, default=plain), parse_constant=constant)})
    if changed:
        sys.stdout.flush()
        warning = "signalbox: warning: JSON cannot hold part of the function's value ({}), so that is given as text.\n"
        os.write(2, warning.format(", ".join(sorted(changed)[:10])).encode())
    return text


def main() -> None:
    call = json.loads(sys.stdin.buffer.read())
    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        path = call["file"]
        sys.path.insert(0, os.path.dirname(path))
        source = binascii.a2b_base64(call["source"]) if "source" in call else open(path, "rb").read()
        support_workers(path, source)
        for package in call["imports"]:
            importlib.import_module(package)
        function = getattr(load(path, source), call["name"])
        args = json.loads(call["args"] or "[]")
        if isinstance(args, dict):
            value = function(**args)
        else:
            value = function(*args) if isinstance(args, list) else function(args)
        print(as_json(value), file=result, flush=True)
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        trace = "".join(traceback.format_exception(type(error), error, frames))
        exception = {"type": type(error).__name__, "message": str(error), "traceback": trace}
        print(json.dumps({"exception": exception}), file=result, flush=True)
        sys.stdout.flush()
        sys.stderr.write(trace)
        sys.exit(1)


main()
