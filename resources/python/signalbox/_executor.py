"""The executor: turns calls into tasks of a live run."""

from __future__ import annotations

import collections
import concurrent.futures
import datetime
import itertools
import json
import operator
import os
import shlex
import sys
import time
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, TypeVar, Union

from . import _pickling
from ._console import Message
from ._functions import PickledCallable, code_of, name_of
from ._future import Future
from ._run import Run
from ._sender import Call

T = TypeVar("T")
PathLike = Union[str, "os.PathLike[str]"]
Duration = Union[float, str, datetime.timedelta]


def _cell(value: object) -> str:
    """Return a value as a task table or a setting takes it."""
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (bool, list)) else str(value)


def _paths(paths: PathLike | Iterable[PathLike] | None) -> list[str] | None:
    if paths is None:
        return None
    return [os.fspath(paths)] if isinstance(paths, (str, os.PathLike)) else [os.fspath(path) for path in paths]


def _command_line() -> str:
    """Return how this program was started, for `signalbox sessions`."""
    longest = 1000
    return shlex.join([Path(sys.executable).name, *filter(None, sys.argv)])[:longest]


def _over_chunks(function: Callable[..., T]) -> Callable[[list[tuple[Any, ...]]], list[T]]:
    # A closure is pickled by value, so a worker does not need this package.
    return lambda chunk: [function(*arguments) for arguments in chunk]


class ExecutorView(concurrent.futures.Executor):
    """Submits calls to an Executor, with the options that it was made with. See options()."""

    def __init__(self, run: Run, owner: Executor | None, name: str | None, columns: Message) -> None:
        self._run = run
        self._owner = owner  # It would shut down if it were collected.
        self._name = name
        self._columns = columns

    @property
    def cpus(self) -> int | None:
        """How many CPUs the run's endpoints have in all; None if they set no limit."""
        return self._run.console.cpus

    def options(self, *, cpus: float | None = None, memory: float | str | None = None, gpus: float | None = None,
                time_limit: Duration | None = None, slo: Duration | None = None, partition: str | None = None,
                files: PathLike | Iterable[PathLike] | None = None,
                outputs: PathLike | Iterable[PathLike] | None = None, repeatable: bool | None = None,
                name: str | None = None) -> ExecutorView:
        """Return a view of this executor whose calls have these fields of a task: pool.options(cpus=4).submit(f).

        A bare number of memory is in MiB, and of time in seconds. `name` replaces the name of the function, under which
        the run learns its calls' run times.
        """
        given = {"cpus": cpus, "memory": memory, "gpus": gpus, "time_limit": time_limit, "slo": slo,
                 "partition": partition, "files": _paths(files), "outputs": _paths(outputs), "repeatable": repeatable}
        columns = {**self._columns, **{key: _cell(value) for key, value in given.items() if value is not None}}
        return ExecutorView(self._run, self if isinstance(self, Executor) else self._owner, name or self._name, columns)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Schedule fn(*args, **kwargs). All three are pickled now, so later changes to them have no effect."""
        return self._submitter(fn, like=fn)(args, kwargs)

    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], timeout: float | None = None, chunksize: int = 1,
            buffersize: int | None = None) -> Iterator[T]:
        """Return an iterator like map(fn, *iterables), whose calls run in parallel.

        Each task makes `chunksize` calls. All tasks are submitted at once, unless `buffersize` limits how many may be
        ahead of the iterator. It raises TimeoutError if a value has not come `timeout` seconds after this call.
        """
        if chunksize < 1:
            raise ValueError("chunksize must be >= 1.")
        if buffersize is not None and buffersize < 1:
            raise ValueError("buffersize must be None or > 0")
        deadline = None if timeout is None else time.monotonic() + timeout
        calls = zip(*iterables)
        if chunksize == 1:
            submit = self._submitter(fn, like=fn)
            futures = (submit(arguments, {}) for arguments in calls)
        else:
            submit = self._submitter(_over_chunks(fn), like=fn, suffix=f"[{chunksize}]")
            futures = (submit((chunk,), {}) for chunk in iter(lambda: list(itertools.islice(calls, chunksize)), []))
        ahead = collections.deque(itertools.islice(futures, buffersize))
        return self._values(ahead, futures, deadline, chunked=chunksize > 1)

    def _values(self, ahead: collections.deque[Future[Any]], rest: Iterator[Future[Any]], deadline: float | None,
                chunked: bool) -> Generator[Any, None, None]:
        try:
            while ahead:
                value = ahead[0].result(None if deadline is None else deadline - time.monotonic())
                ahead.popleft()
                ahead.extend(itertools.islice(rest, 1))
                yield from value if chunked else (value,)
        finally:
            self._run.withdraw(ahead)

    def _submitter(self, function: Callable[..., Any], like: object,
                   suffix: str = "") -> Callable[[tuple[Any, ...], dict[str, Any]], Future[Any]]:
        """Return what submits calls of the function, and pickles it only once. It is named after `like`."""
        self._run.check_open()
        name = " ".join(((self._name or name_of(like)) + suffix).encode(errors="replace").decode().split())
        pickled = None

        def submit(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Future[Any]:
            nonlocal pickled
            try:
                pickled = pickled or PickledCallable(name, _pickling.dump(function), code_of(like))
                call = Call(pickled, _pickling.dump((args, kwargs)).data, self._columns)
            except Exception as error:
                failed: Future[Any] = Future(self._run)
                failed.set_exception(error)
                return failed
            return self._run.submit(call)

        return submit


class Executor(ExecutorView):
    """A concurrent.futures.Executor whose calls are the tasks of a live Signalbox run.

    Args:
        max_workers: How many calls run at once on each machine; by default, as many as it has CPUs.
        initializer: Called with `initargs` in each worker, before its first call.
        endpoints: A file of endpoints.
        ssh: Hosts to run on.
        slurm: A Slurm partition to run on, in pilot jobs.
        login: The host on which to run Slurm's commands.
        session: The file to keep the run in; by default a new one in the user's data folder.
        strategy: The name of a scheduling strategy.
        settings: Settings of the run, such as {"retries": 2}.

    Without `endpoints`, `ssh` or `slurm`, calls run on this computer. Raises Error if the run cannot begin.
    """

    def __init__(self, max_workers: int | None = None, *, initializer: Callable[..., object] | None = None,
                 initargs: Iterable[Any] = (), endpoints: PathLike | None = None,
                 ssh: str | Sequence[str] | None = None, slurm: str | None = None, login: str | None = None,
                 session: PathLike | None = None, strategy: str | None = None,
                 settings: Mapping[str, object] | None = None) -> None:
        if max_workers is not None and operator.index(max_workers) <= 0:
            raise ValueError("max_workers must be greater than 0")
        if initializer is not None and not callable(initializer):
            raise TypeError("initializer must be a callable")
        hosts = ssh if ssh is None or isinstance(ssh, str) else ",".join(ssh)
        given = [("jobs", max_workers), ("endpoints", endpoints), ("ssh", hosts), ("slurm", slurm), ("login", login),
                 ("session", session), ("strategy", strategy), ("command", _command_line()),
                 *(("set", f"{key}={_cell(value)}") for key, value in (settings or {}).items())]
        options = []
        for option, value in given:
            if value == "":
                raise ValueError(f"{option} is empty")
            if value is not None:
                options.append(f"--{option}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
        _pickling.send_main_by_value()
        pickled_initializer = b"" if initializer is None else _pickling.dump((initializer, tuple(initargs))).data
        super().__init__(Run(options, pickled_initializer), None, None, {})
        weakref.finalize(self, self._run.close).atexit = False

    @property
    def session(self) -> Path:
        """The run's session, for `signalbox status`, `signalbox results` or the window."""
        return self._run.console.session

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Take no more calls, and end the run once the others have ended."""
        self._run.close(cancel=cancel_futures)
        if wait:
            self._run.wait()

    def stop(self) -> None:
        """Cancel every call, even those that are running, and wait until the run has ended."""
        self._run.stop()
        self._run.wait()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            self.stop()
        else:
            self.shutdown()
