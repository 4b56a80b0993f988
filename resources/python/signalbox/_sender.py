"""The thread that makes all of an executor's requests to its run."""

from __future__ import annotations

import collections
import concurrent.futures
import json
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from . import _pickling
from ._console import Connection, Message, Refusal
from ._functions import Functions, PickledCallable
from ._future import Future
from .errors import CallError

T = TypeVar("T")
Request = Callable[[Connection], T]

#: Once this much has gathered, submit() waits until all of it has been sent.
_MOST_UNSENT_BYTES = 64 << 20
_MOST_BATCH_CALLS = 500
_MOST_BATCH_BYTES = 8 << 20


class Call(NamedTuple):
    callable: PickledCallable
    arguments: bytes
    columns: Message  #: Of the task table, such as its resources.


class Sender:
    """Keeps the futures, and sends calls in batches: all that have gathered while the run was saving the last.

    Other requests go through it too, so that a KeyboardInterrupt never cuts one short.
    """

    def __init__(self, connection: Connection, functions: Functions, on_failure: Callable[[], None]) -> None:
        self._connection = connection
        self._functions = functions
        self._on_failure = on_failure
        self._changed = threading.Condition()
        self._requests: collections.deque[tuple[Request[Any], concurrent.futures.Future[Any]]] = collections.deque()
        # A call is in each of these in turn.
        self._unsent: collections.OrderedDict[Future[Any], Call] = collections.OrderedDict()
        self._batch: list[Future[Any]] = []
        self._accepted: dict[str, Future[Any]] = {}
        self._unsent_bytes = 0
        self._turn: object = None  # Stands for the batch or request that is under way.
        self._closing = False
        self._ended = False
        self.thread = threading.Thread(target=self._work, name="signalbox-sender", daemon=True)

    def add(self, future: Future[Any], call: Call) -> bool:
        """Queue a call. Return False if no more are taken."""
        with self._changed:
            while self._unsent_bytes > _MOST_UNSENT_BYTES and self._is_open() and not self._is_own_thread():
                self._changed.wait()
            if not self._is_open():
                return False
            # The calls of a map share their callable.
            last = self._unsent[next(reversed(self._unsent))] if self._unsent else None
            shared = last is not None and last.callable is call.callable
            self._unsent_bytes += len(call.arguments) + (0 if shared else len(call.callable.pickle.data))
            self._unsent[future] = call
            self._changed.notify_all()
            return True

    def take_back(self, futures: Iterable[Future[Any]]) -> None:
        """Withdraw those of the calls that are still in this process."""
        with self._changed:
            for future in futures:
                if self._unsent.pop(future, None) is not None:
                    future._mark_withdrawn()
            if not self._unsent:
                self._unsent_bytes = 0
            self._changed.notify_all()

    def perform(self, request: Request[T]) -> T | None:
        """Make a request between two batches, and wait for it. Return None if the run has gone."""
        if self._is_own_thread():  # In a future's callback.
            return request(self._connection)
        answer: concurrent.futures.Future[T | None] = concurrent.futures.Future()
        with self._changed:
            if self._ended:
                return None
            self._requests.append((request, answer))
            self._changed.notify_all()
        return answer.result()

    def future_of(self, task: str, catch_up: bool) -> Future[Any] | None:
        """Return the future of a task, or None if the task is somebody else's.

        News of a task can overtake the answer to the request that caused it. So this waits for that answer if it does
        not know the task, or with `catch_up`.
        """
        with self._changed:
            if (turn := self._turn) is not None and (catch_up or task not in self._accepted):
                self._changed.wait_for(lambda: self._turn is not turn)
            return self._accepted.get(task)

    def forget(self, task: str) -> None:
        with self._changed:
            del self._accepted[task]
            if self._closing and not self._accepted:
                self._changed.notify_all()

    def unfinished(self) -> list[Future[Any]]:
        with self._changed:
            return [*self._accepted.values(), *self._batch, *self._unsent]

    def close(self) -> None:
        """Take no more calls, and close the run once all have ended."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()

    def end(self) -> list[Future[Any]]:
        """Send nothing more, and give up the futures that are left."""
        with self._changed:
            self._ended = True
            self._changed.notify_all()
        self.thread.join()
        with self._changed:
            left = self.unfinished()
            self._accepted, self._batch = {}, []
            self._unsent.clear()
        return left

    def _is_open(self) -> bool:
        return not (self._closing or self._ended)

    def _is_own_thread(self) -> bool:
        return threading.current_thread() is self.thread

    def _work(self) -> None:
        try:
            while step := self._next_step():
                step()
                del step  # It holds futures, and so their values.
                self._end_turn()
            if not self._ended:
                self._connection.ask("close")
        except BaseException as error:
            self._on_failure()
            if not isinstance(error, (OSError, Refusal)):
                raise
        finally:
            with self._changed:
                self._ended = True
                for _, answer in self._requests:
                    answer.set_result(None)
                self._end_turn()
            self._connection.close()

    def _end_turn(self) -> None:
        with self._changed:
            self._turn = None
            self._changed.notify_all()

    def _next_step(self) -> Callable[[], None] | None:
        with self._changed:
            self._changed.wait_for(
                lambda: self._ended or self._requests or self._unsent or (self._closing and not self._accepted))
            if self._ended or not (self._requests or self._unsent):
                return None
            self._turn = object()
            if self._requests:
                request, answer = self._requests.popleft()
                return lambda: self._answer(request, answer)
            calls = [self._unsent.popitem(last=False) for _ in range(min(len(self._unsent), _MOST_BATCH_CALLS))]
            self._batch = [future for future, _ in calls]
            if not self._unsent:
                self._unsent_bytes = 0
            self._changed.notify_all()
            return lambda: self._send(calls)

    def _answer(self, request: Request[T], answer: concurrent.futures.Future[T | None]) -> None:
        result = None
        try:
            result = request(self._connection)
        finally:
            answer.set_result(result)

    def _send(self, calls: list[tuple[Future[Any], Call]]) -> None:
        refused: list[tuple[Future[Any], Refusal]] = []
        rows: list[tuple[Future[Any], Message]] = []
        size = 0
        for future, call in calls:
            try:
                row = self._row_of(call)
            except Refusal as refusal:
                refused.append((future, refusal))
                continue
            rows.append((future, row))
            size += len(row["args"])
            if size >= _MOST_BATCH_BYTES:
                refused += self._submit(rows)
                rows, size = [], 0
        refused += self._submit(rows)
        for future, reason in refused:
            future._fail(CallError(f"The call was refused: {reason}"))
        with self._changed:
            self._batch = []

    def _row_of(self, call: Call) -> Message:
        function, own_callable = self._functions.place(call.callable, self._connection)
        args = {"call": _pickling.as_text(call.arguments)}
        if own_callable:
            args["callable"] = _pickling.as_text(own_callable)
        return {**call.columns, "function": function, "args": json.dumps(args)}

    def _submit(self, rows: list[tuple[Future[Any], Message]]) -> list[tuple[Future[Any], Refusal]]:
        """Return those that the run refuses."""
        if not rows:
            return []
        try:
            ids = self._connection.ask("submit", tasks=[row for _, row in rows])["ids"]
        except Refusal as refusal:
            # One bad row spoils a submission, so find it by halves.
            half = len(rows) // 2
            return self._submit(rows[:half]) + self._submit(rows[half:]) if half else [(rows[0][0], refusal)]
        with self._changed:
            for task, (future, _) in zip(ids, rows):
                future.task_id = task
                self._accepted[task] = future
        return []
