"""The client of Signalbox's trainer protocol, version 1. Copy this file beside your training script.

    with Trainer() as trainer:
        peers = trainer.register(my_address)
        step = load(trainer.checkpoint) if trainer.resume else 0
        while step < total:
            with trainer.stage("gpu"):
                train_one_step()
            trainer.finished_step(step := step + 1)
            if trainer.stop_requested:
                save(trainer.checkpoint)
                trainer.exit_checkpointed()

Outside Signalbox, and while its console is away, every call goes through and the job trains alone.
"""
from __future__ import annotations

import contextlib
import json
import math
import os
import resource
import shutil
import socket
import sys
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, NoReturn

VERSION = 1
CHECKPOINTED = 75  # The exit status of a process that stops before its work is done.
STAGES = ("storage", "cpu", "gpu", "network")
_FOR_TURNS, _FOR_WORKERS = "waiting for turns", "waiting for workers"
_REPEAT_SECONDS = 2.0
_REPORT_SECONDS = 0.25


@dataclass(frozen=True)
class Peer:
    role: str
    rank: int
    host: str
    address: str


def _setting(name: str, default: str = "") -> str:
    return os.environ.get("SIGNALBOX_" + name, default)


class Trainer:
    """One process's connection to the console."""

    def __init__(self) -> None:
        self.role = _setting("ROLE", "worker")
        self.rank = int(_setting("RANK", "0"))
        self.servers = int(_setting("SERVERS", "0"))
        self.workers = int(_setting("WORKERS", "1"))
        self.machines = int(_setting("MACHINES", "1"))
        self.resume = _setting("RESUME") == "1"
        self.probe = _setting("PROBE") == "1"
        self.synchronous = _setting("MODE", "sync") == "sync"
        self.epochs = float(_setting("EPOCHS")) if _setting("EPOCHS") else None
        self.steps_per_epoch = float(_setting("STEPS_PER_EPOCH", "0")) or None
        self.converge = float(_setting("CONVERGE", "0.01"))
        self.checkpoint = Path(_setting("CHECKPOINT", "checkpoint"))  # A folder, which you create.
        self.stop_requested = False

        self._channel = socket.socket(fileno=int(_setting("CHANNEL"))) if _setting("CHANNEL") else None
        self._news = threading.Condition()
        self._sending = threading.Lock()
        self._address: str | None = None
        self._peers: list[Peer] | None = None
        self._team = False
        self._console_away = False
        self._heard = 0
        self._ticket = self._granted = 0
        self._progress: dict[str, Any] = {}
        self._steps_here = 0
        self._timing = threading.Lock()
        self._seconds: defaultdict[str, float] = defaultdict(float)  # By stage or kind of wait, since the first step.
        self._began = self._timed_from = time.monotonic()
        self._last_report = -math.inf
        self._usage_before = resource.getrusage(resource.RUSAGE_SELF)
        if self._channel:
            self._channel.set_inheritable(False)
            threading.Thread(target=self._listen, args=(self._channel,), daemon=True).start()

    def __enter__(self) -> Trainer:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        """Reports the last steps. Once the job has finished, worker 0 removes its checkpoint."""
        self._report()
        if kind is None and _setting("CHECKPOINT") and (self.role, self.rank) == ("worker", 0):
            shutil.rmtree(self.checkpoint, ignore_errors=True)

    def register(self, address: str = "") -> list[Peer]:
        """Waits for all of the job's processes. `address` is any text by which they can reach this one."""
        self._address = address
        while self._channel and self._peers is None:
            self._introduce()
            with self._news:
                self._news.wait_for(lambda: self._peers is not None, _REPEAT_SECONDS)
        self._began = self._timed_from = time.monotonic()
        self._usage_before = resource.getrusage(resource.RUSAGE_SELF)
        return self._peers or [Peer(self.role, self.rank, "localhost", address)]

    @contextlib.contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Times "storage", "cpu", "gpu" or "network", and holds it against the other jobs of an interleaved team.

        Work on a GPU is asynchronous, so wait for it to finish before you leave its stage.
        """
        if self._team:
            with self._timed(_FOR_TURNS):
                self._await_turn(name)
        try:
            with self._timed(name):
                yield
        finally:
            if self._team:
                self._send("done")

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """Leaves a wait for other workers out of this one's iteration time, so that a straggler stands out."""
        with self._timed(_FOR_WORKERS):
            yield

    def finished_step(self, steps: int, gpus: float | None = None) -> None:
        """`steps` counts the whole job's, over all its attempts. `gpus` is how many were busy, if you measure that."""
        now = time.monotonic()
        self._steps_here += 1
        timed_steps = max(self._steps_here - 1, 1)
        step_time = (now - self._timed_from) / timed_steps
        with self._timing:
            means = {name: seconds / timed_steps for name, seconds in self._seconds.items()}
            if self._steps_here == 1:  # It includes loading and warming up, so the means begin again.
                self._seconds.clear()
                self._timed_from = now
        alone = max(step_time - means.get(_FOR_TURNS, 0), 0)
        progress = {"steps": steps, "seconds": now - self._began, "time_alone": alone,
                    "iteration_time": max(alone - means.get(_FOR_WORKERS, 0), 0),
                    "stages": {name: means[name] for name in STAGES if name in means}}
        self._progress = progress if gpus is None else {**progress, "gpus": gpus}
        if now - self._last_report >= _REPORT_SECONDS:
            self._report()

    def finished_epoch(self, epoch: int, loss: float) -> None:
        if math.isfinite(loss):
            self._send("loss", epoch=epoch, value=float(loss))

    def exit_checkpointed(self) -> NoReturn:
        """Ends this process after a request to stop, once its part of the checkpoint is saved."""
        self._report()
        sys.exit(CHECKPOINTED)

    @contextlib.contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            with self._timing:
                self._seconds[name] += time.monotonic() - began

    def _await_turn(self, stage: str) -> None:
        self._ticket += 1
        while self._channel and not self._console_away and self._granted != self._ticket:
            heard = self._heard
            self._send("turn", stage=stage, ticket=self._ticket)
            with self._news:
                self._news.wait_for(lambda: self._granted == self._ticket, _REPEAT_SECONDS)
                self._console_away = self._heard == heard
        if self._console_away:
            # Its answer, should it be back, makes the next stage wait again.
            self._send("turn", stage=stage, ticket=self._ticket)

    def _introduce(self) -> None:
        if self._address is not None:
            self._send("register", version=VERSION, address=self._address)

    def _report(self) -> None:
        self._last_report = time.monotonic()
        if self._progress:
            usage, before = resource.getrusage(resource.RUSAGE_SELF), self._usage_before
            busy = usage.ru_utime + usage.ru_stime - before.ru_utime - before.ru_stime
            elapsed = max(self._last_report - self._began, 1e-6)
            self._send("progress", **self._progress, cpus=busy / elapsed,
                       read_rate=(usage.ru_inblock - before.ru_inblock) * 512 / elapsed)

    def _send(self, kind: str, **fields: Any) -> None:
        with self._sending, contextlib.suppress(OSError):
            if channel := self._channel:
                channel.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")

    def _listen(self, channel: socket.socket) -> None:
        with contextlib.suppress(OSError):
            for line in channel.makefile("rb"):
                with contextlib.suppress(ValueError):  # A link that breaks may cut a line.
                    self._obey(json.loads(line))
        self._channel = None

    def _obey(self, message: dict[str, Any]) -> None:
        kind = message.get("type")
        if kind == "hello":
            self._introduce()
        if kind in ("hello", "query"):
            self._report()
        with self._news:
            self._heard += 1
            self._console_away = False
            if kind == "start":
                self._team = message["team"]
                self._peers = [Peer(p["role"], p["rank"], p["host"], p["address"]) for p in message["peers"]]
            elif kind == "go":
                self._granted = message["ticket"]
            elif kind == "stop":
                self.stop_requested = True
            self._news.notify_all()
