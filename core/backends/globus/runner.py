"""The function that Signalbox registers with Globus Compute. It runs one job's script on a worker.

The service has no way to cancel a task, so a second call, with "stop", leaves a file that the first looks out for.
"""
from __future__ import annotations

import base64
import contextlib
import glob
import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Any

TAIL = 8192


class Capture(threading.Thread):
    """The beginning and the end of a stream."""

    def __init__(self, stream: IO[bytes] | None, cap: int) -> None:
        super().__init__(daemon=True)
        self.stream, self.cap = stream, cap
        self.head, self.tail = b"", b""
        self.start()

    def run(self) -> None:
        while self.stream:
            chunk = os.read(self.stream.fileno(), 65536)
            if not chunk:
                return self.stream.close()
            room = self.cap - len(self.head)
            self.head += chunk[:room]
            self.tail = (self.tail + chunk[room:])[-TAIL:]

    def encoded(self) -> str:
        self.join(5)
        notice = b"\n[Signalbox: the output is too long; its end follows]\n" if self.tail else b""
        return base64.b64encode(self.head + notice + self.tail).decode()


def processes_of(leader: int, mark: str) -> dict[int, str]:
    """The names of those in the script's group, and of those that have left it but have its mark in the environment."""
    found = {}
    for folder in glob.glob("/proc/[0-9]*"):
        with contextlib.suppress(OSError, ValueError):
            name, _, rest = Path(folder, "stat").read_bytes().partition(b"(")[2].rpartition(b")")
            state, _, group = rest.split()[:3]
            if state != b"Z" and (int(group) == leader or f"SIGNALBOX_JOB={mark}".encode() in
                                  Path(folder, "environ").read_bytes().split(b"\0")):
                found[int(os.path.basename(folder))] = name.decode(errors="replace")
    return found


def signal_all(leader: int, mark: str, number: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, number)
    for process in processes_of(leader, mark):
        with contextlib.suppress(OSError):
            if os.getpgid(process) != leader:
                os.kill(process, number)


def await_all(process: subprocess.Popen[bytes], mark: str, seconds: float) -> list[str]:
    """Waits so long at most for the script and all that it started. Returns the names of those that are left."""
    deadline = time.monotonic() + seconds
    while True:
        left = processes_of(process.pid, mark)
        if (not left and process.poll() is not None) or time.monotonic() >= deadline:
            return sorted(set(left.values()))
        time.sleep(0.05)


def supervise(process: subprocess.Popen[bytes], job: dict[str, Any], stop_file: str) -> dict[str, Any]:
    """Waits until the script and all that it started have gone. Says why it ended, and what it left to be stopped."""
    deadline = time.monotonic() + (job["limit"] or float("inf"))
    cause = "exited"
    while process.poll() is None and cause == "exited":
        if time.monotonic() > deadline:
            cause = "timed-out"
        elif os.path.exists(stop_file):
            cause = "stopped"
        else:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    leftovers = await_all(process, job["mark"], job["grace"]) if cause == "exited" else []
    if cause != "exited" or leftovers:
        signal_all(process.pid, job["mark"], signal.SIGTERM)
        await_all(process, job["mark"], job["grace"])
    signal_all(process.pid, job["mark"], signal.SIGKILL)
    process.wait()
    return {"cause": cause, "leftovers": leftovers}


def find_outputs(folder: str, patterns: list[str]) -> dict[str, Any]:
    found = []
    for pattern in patterns:
        literal = os.path.join(folder, pattern)
        paths = glob.glob(os.path.join(glob.escape(folder), pattern)) or glob.glob(glob.escape(literal))
        if not paths:
            return {"missing": pattern}
        for path in paths:
            name = path if os.path.isabs(pattern) else os.path.relpath(path, folder)
            found.append({"path": name, "folder": os.path.isdir(path)})
    return {"outputs": found}


def run_script(job: dict[str, Any], folder: str, stop_file: str) -> dict[str, Any]:
    env = {name: value for name, value in os.environ.items()
           if not (("GLOBUS" in name or name.startswith("FUNCX_")) and ("SECRET" in name or "TOKEN" in name))}
    env.update(job["env"], SIGNALBOX_JOB=job["mark"])
    with tempfile.NamedTemporaryFile(prefix="signalbox-") as script:
        script.write(base64.b64decode(job["script"]))
        script.flush()
        began = time.monotonic()
        process = subprocess.Popen(["/bin/sh", script.name], cwd=folder, env=env, stdin=subprocess.DEVNULL,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
        out, err = Capture(process.stdout, job["cap"]), Capture(process.stderr, job["cap"])
        ending = supervise(process, job, stop_file)
    status = process.returncode
    return {**ending, "status": status if status >= 0 else 128 - status, "seconds": time.monotonic() - began,
            "out": out.encoded(), "err": err.encoded(), **find_outputs(folder, job["outputs"])}


def signalbox_run(**job: Any) -> dict[str, Any]:
    if "folder" not in job:
        return {}
    folder = os.path.expanduser(job["folder"])
    stop_file = os.path.join(folder, ".signalbox-stop-" + job["mark"])
    result: dict[str, Any] = {"cause": "stopped"}
    try:
        os.makedirs(folder, exist_ok=True)
        if job.get("stop"):
            open(stop_file, "w").close()
            return {}
        if not os.path.exists(stop_file):
            result = run_script(job, folder, stop_file)
    except OSError as error:
        result = {"cause": "not-started", "message": str(error)}
    with contextlib.suppress(OSError):
        os.remove(stop_file)
    return {"mark": job["mark"], **result}
