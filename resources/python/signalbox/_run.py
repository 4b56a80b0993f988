"""An executor's live run: its console, the stream that completes its futures, and its end."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from typing import Any

from . import _outcome
from ._console import Connection, Console, Refusal
from ._functions import Functions
from ._future import Future
from ._sender import Call, Sender
from .errors import BrokenRun

#: For this many seconds after a call's submission, eta() waits for its first forecast.
_FORECAST_WAIT = 1.0

_going: set[Run] = set()


class Run:
    """It does not refer to its Executor, which can therefore be collected while calls go on."""

    def __init__(self, options: Sequence[str], initializer: bytes) -> None:
        self.console = Console(options)
        self._process_id = os.getpid()
        self._closed = False
        self._problem = "The run has ended."
        with contextlib.ExitStack() as undo:
            undo.callback(self.console.wait)
            try:
                self._stream = undo.enter_context(contextlib.closing(Connection(self.console.socket)))
                self._stream.ask("subscribe", results=True)
                self._sender = Sender(Connection(self.console.socket), Functions(initializer), self.console.stop)
            except OSError as error:
                raise BrokenRun(self.console.wait() or f"Cannot reach {self.console.socket}: {error}") from None
            self._receiver = threading.Thread(target=self._receive, name="signalbox-receiver", daemon=True)
            _going.add(self)
            self._sender.thread.start()
            self._receiver.start()
            undo.pop_all()

    def check_open(self) -> None:
        if self._is_inherited():
            raise RuntimeError("an executor cannot be used in a forked process")
        if self._closed:
            raise RuntimeError("cannot schedule new futures after shutdown")
        if self not in _going:
            raise BrokenRun(self._problem)

    def submit(self, call: Call) -> Future[Any]:
        future: Future[Any] = Future(self)
        if not self._sender.add(future, call):
            self.check_open()
            raise BrokenRun(self._problem)
        return future

    def withdraw(self, futures: Iterable[Future[Any]]) -> None:
        """Cancel those of the calls that no endpoint has been sent."""
        waiting = [future for future in futures if not (future.running() or future.done())]
        if not waiting or self._is_inherited():
            return

        def ask(connection: Connection) -> None:
            asked = {future.task_id: future for future in waiting if future.task_id and not future._withdrawn}
            with contextlib.suppress(Refusal):
                withdrawn = set(connection.ask("withdraw", tasks=list(asked))["ids"] if asked else [])
                for task, future in asked.items():
                    if task in withdrawn:
                        future._mark_withdrawn()
                    else:
                        future._mark_running()

        try:
            self._sender.take_back(waiting)
            if not all(future._withdrawn for future in waiting):
                self._sender.perform(ask)
        finally:
            for future in waiting:
                future._finish_withdrawal()

    def kill(self, futures: Sequence[Future[Any]]) -> None:
        def ask(connection: Connection) -> None:
            # A task that has just ended is refused, and the others are still cancelled.
            with contextlib.suppress(Refusal):
                connection.ask("cancel", tasks=[future.task_id for future in futures if not future.done()])

        self.withdraw(futures)
        if not (self._is_inherited() or all(future.done() for future in futures)):
            self._sender.perform(ask)

    def eta(self, future: Future[Any]) -> float | None:
        def ask(connection: Connection) -> float | None:
            status = connection.ask("status", tasks=[future.task_id])
            task = status["selected"][0]
            if task["ended"]:
                return 0.0
            return None if task["eta_s"] is None else max(0.0, float(task["eta_s"] - status["now_s"]))

        while not (future.done() or self._is_inherited()):
            if future.task_id and (seconds := self._sender.perform(ask)) is not None:
                return seconds
            if time.monotonic() > future._submitted + _FORECAST_WAIT:
                break
            time.sleep(0.02)
        return 0.0 if future.done() else None

    def close(self, cancel: bool = False) -> None:
        """Take no more calls, and end once the others have."""
        if self._is_inherited():
            return
        self._closed = True
        self._sender.close()
        if cancel:
            self.withdraw(self._sender.unfinished())

    def stop(self) -> None:
        """End now, with the calls that are running."""
        if not self._is_inherited():
            self.close(cancel=True)
            self.console.stop()

    def wait(self) -> None:
        """Wait for the end of a run that is closed or stopped. A KeyboardInterrupt stops it."""
        if self._is_inherited() or threading.current_thread() in (self._receiver, self._sender.thread):
            return
        try:
            self._receiver.join()
        except KeyboardInterrupt:
            self.console.stop()
            raise

    def _is_inherited(self) -> bool:
        return os.getpid() != self._process_id

    def _receive(self) -> None:
        try:
            with contextlib.suppress(OSError), contextlib.closing(self._stream):
                while self._receive_event():
                    pass
        finally:
            self._end()

    def _receive_event(self) -> bool:
        event = self._stream.read_message()
        if event["event"] == "started":
            if future := self._sender.future_of(event["id"], catch_up=False):
                future._mark_running()
        elif event["event"] == "ended":
            pickle = self._stream.read_bytes(event["result"]["pickle_bytes"]) if "result" in event else b""
            if future := self._sender.future_of(event["id"], catch_up=event["state"] == "cancelled"):
                _outcome.deliver(future, event, pickle)
                self._sender.forget(event["id"])
        return bool(event["event"] != "over")

    def _end(self) -> None:
        if problem := self.console.wait():
            self._problem = (f"{problem} Calls that were running go on, and `signalbox resume {self.console.session}` "
                             "runs the rest, but their values do not reach this executor.")
        else:
            self._problem = f"The run in {self.console.session} has ended."
        left = self._sender.end()
        _going.discard(self)
        for future in left:
            future._fail(BrokenRun(self._problem))


def _end_runs() -> None:
    """As in concurrent.futures, the interpreter waits for unfinished calls; but not after Ctrl-C."""
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    for run in list(_going):
        if interrupted:
            run.stop()
        else:
            run.close()
    for run in list(_going):
        run.wait()


def _disown_runs() -> None:
    """A forked child lets go of each console's standard input, or it would keep the console going."""
    while _going:
        _going.pop().console.stop()


atexit.register(_end_runs)
os.register_at_fork(after_in_child=_disown_runs)
