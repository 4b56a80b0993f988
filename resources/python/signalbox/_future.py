"""The future of a call. Its state follows the run's, so that running() and cancel() can be trusted."""

from __future__ import annotations

import concurrent.futures
import threading
import time
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from ._run import Run

T = TypeVar("T")


class Future(concurrent.futures.Future[T]):
    """The outcome of a call, as in concurrent.futures, with a prediction of when it will come."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        #: The call's id in commands such as `signalbox logs`; None until the run has accepted it.
        self.task_id: str | None = None
        self._run = run
        self._submitted = time.monotonic()
        self._state_lock = threading.Lock()  # No callback runs under it.
        self._withdrawn = False  # It is certain never to run.
        self._waiters_told = False

    def cancel(self) -> bool:
        """Cancel the call unless it has been sent to an endpoint. True means that it has not run and never will."""
        self._run.withdraw([self])
        return self.cancelled()

    def kill(self) -> None:
        """Cancel the call even if it is running. Its worker is then ended, and result() raises CallCancelled."""
        self._run.kill([self])

    def eta(self) -> float | None:
        """Return the predicted seconds until the call ends: 0 once it has, or None if there is no forecast."""
        return self._run.eta(self)

    def _mark_running(self) -> None:
        with self._state_lock:
            if not (self._withdrawn or self.running() or self.done()):
                self.set_running_or_notify_cancel()

    def _mark_withdrawn(self) -> None:
        with self._state_lock:
            self._withdrawn = not (self.running() or self.done()) or self._withdrawn

    def _finish_withdrawal(self) -> None:
        """Cancel it if it was withdrawn. Any number of threads may."""
        if self._withdrawn and super().cancel():
            with self._state_lock:
                if not self._waiters_told:
                    self._waiters_told = True
                    self.set_running_or_notify_cancel()

    def _fail(self, error: BaseException) -> None:
        if self._withdrawn:
            self._finish_withdrawal()
        elif not self.done():
            self.set_exception(error)
