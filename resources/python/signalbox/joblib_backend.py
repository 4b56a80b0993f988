"""A back end for joblib.Parallel. Importing it registers it under the name "signalbox"."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any

import joblib  # type: ignore
from joblib.parallel import AutoBatchingMixin, ParallelBackendBase  # type: ignore

from ._executor import Executor, ExecutorView
from ._future import Future

Callback = Callable[[Future[Any]], object]

#: Before joblib 1.3, a callback means success, and submits the next batch.
_CALLS_BACK_ON_FAILURE = hasattr(ParallelBackendBase, "retrieve_result_callback")


class _AsyncResult:
    """A future as joblib 1.2 waits for one."""

    def __init__(self, future: Future[Any]) -> None:
        self._future = future

    def get(self, timeout: float | None = None) -> Any:
        return self._future.result(timeout)


class SignalboxBackend(AutoBatchingMixin, ParallelBackendBase):  # type: ignore[misc]
    """Runs joblib's batches as Signalbox calls.

    It uses `executor`, which may be a view from Executor.options(). Without one it starts its own, with the other
    keywords as that one's arguments, and keeps its workers warm for as long as the back end exists.
    """

    default_n_jobs = -1
    supports_timeout = True
    supports_retrieve_callback = True

    def __init__(self, executor: ExecutorView | None = None, nesting_level: int | None = None,
                 inner_max_num_threads: int | None = None, **arguments: Any) -> None:
        super().__init__(nesting_level=nesting_level, inner_max_num_threads=inner_max_num_threads)
        if executor is not None and arguments:
            raise TypeError(f"the executor is given, so {', '.join(arguments)} cannot apply")
        self._executor = executor
        self._is_own = executor is None
        self._arguments = arguments
        self._max_workers: int | None = None  # Of its own executor.
        self._unfinished: set[Future[Any]] = set()
        self._lock = threading.Lock()

    def _started(self) -> ExecutorView:
        if self._executor is None:
            arguments: dict[str, Any] = {"max_workers": self._max_workers, **self._arguments}
            self._executor = Executor(**arguments)
        return self._executor

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        if n_jobs == 0:
            raise ValueError("n_jobs == 0 in Parallel has no meaning")
        if n_jobs is not None and n_jobs > 0:
            return n_jobs
        cpus: int = self._started().cpus or joblib.cpu_count()
        # Told of one job, joblib would make the calls itself, in this process.
        return max(2, cpus + 1 + (n_jobs or -1))

    def configure(self, n_jobs: int | None = -1, parallel: Any = None, **_: Any) -> int:
        # Parallel refers to this back end, and a cycle would keep its executor going after the last use.
        self.parallel = None if parallel is None else weakref.proxy(parallel)
        max_workers = n_jobs if n_jobs is not None and n_jobs > 0 else None
        if self._is_own and max_workers != self._max_workers and "max_workers" not in self._arguments:
            if self._executor is not None:
                self._executor.shutdown()
            self._executor, self._max_workers = None, max_workers
        return self.effective_n_jobs(n_jobs)

    def submit(self, func: Any, callback: Callback | None = None) -> Future[Any]:
        """Called by joblib 1.5 and later. `func` is a batch of calls."""
        executor = self._started()
        try:
            future = executor._submitter(func, like=func.items[0][0], suffix="[joblib]")((), {})
        except RuntimeError as error:  # joblib submits from callbacks too, where nobody would see it.
            future = Future(executor._run)
            future.set_exception(error)
        with self._lock:
            self._unfinished.add(future)
        future.add_done_callback(lambda _: self._finished(future, callback))
        return future

    def apply_async(self, func: Any, callback: Callback | None = None) -> _AsyncResult:
        """Called by joblib 1.4 and earlier."""
        return _AsyncResult(self.submit(func, callback))

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        with self._lock:
            futures = list(self._unfinished)
        if self._executor is not None:
            self._executor._run.kill(futures)

    def terminate(self) -> None:
        self.reset_batch_stats()

    def _finished(self, future: Future[Any], callback: Callback | None) -> None:
        with self._lock:
            self._unfinished.discard(future)
        failed = future.cancelled() or future.exception() is not None
        if callback is not None and (_CALLS_BACK_ON_FAILURE or not failed):
            callback(future)


joblib.register_parallel_backend("signalbox", SignalboxBackend)
