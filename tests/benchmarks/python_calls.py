#!/usr/bin/env python3
"""Time no-op Python calls in ProcessPoolExecutor, Dask and Signalbox.

Each has the same number of worker processes, and gets one submit() for each call. "Whole" runs from making the executor
to the end of its shutdown. "Calls" leaves out both, and one call for each worker that warms it. The figures are medians
of alternating runs.
"""

import argparse
import concurrent.futures
import contextlib
import importlib.util
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
MOST_OVER_POOL = 10


class Times(NamedTuple):
    calls: float
    whole: float


class Tool(NamedTuple):
    submit: Callable[..., Any]
    gather: Callable[[list[Any]], list[Any]] = lambda futures: [future.result() for future in futures]


def nothing(number: int) -> int:
    return number


@contextlib.contextmanager
def process_pool(workers: int) -> Iterator[Tool]:
    with concurrent.futures.ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        yield Tool(pool.submit)


@contextlib.contextmanager
def dask(workers: int) -> Iterator[Tool]:
    from distributed import Client, LocalCluster
    with LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                      scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster, Client(cluster) as client:
        yield Tool(lambda *call: client.submit(*call, pure=False), client.gather)


@contextlib.contextmanager
def signalbox(workers: int) -> Iterator[Tool]:
    from signalbox import Executor
    with Executor(workers, settings={"keep_awake": False}) as pool:
        yield Tool(pool.submit)


def measure(name: str, workers: int, calls: int) -> Times:
    """Run one tool, in a fresh data folder so that nothing learned carries over."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_DATA_HOME"] = folder
        began = time.perf_counter()
        with TOOLS[name](workers) as tool:
            tool.gather([tool.submit(time.sleep, 0.01) for _ in range(workers)])
            warm = time.perf_counter()
            values = tool.gather([tool.submit(nothing, number) for number in range(calls)])
            done = time.perf_counter()
        whole = time.perf_counter() - began
    assert values == list(range(calls))
    return Times(done - warm, whole)


TOOLS = {"ProcessPoolExecutor": process_pool, "Dask": dask, "Signalbox": signalbox}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/signalbox")
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-dask", action="store_true", help="leave out Dask, which is slow")
    options = parser.parse_args()
    os.environ["SIGNALBOX"] = str(options.program.resolve())
    sys.path.insert(0, str(ROOT / "resources/python"))

    with_dask = not options.no_dask and importlib.util.find_spec("distributed") is not None
    samples: dict[str, list[Times]] = {name: [] for name in TOOLS if with_dask or name != "Dask"}
    for _ in range(options.runs):
        for name, times in samples.items():
            # In a new interpreter, so that no tool's threads or garbage slow the next.
            with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                times.append(fresh.submit(measure, name, options.workers, options.calls).result())

    print(f"{options.calls} no-op calls, {options.workers} workers, median of {options.runs}")
    met = True
    for part in Times._fields:
        seconds = {name: [getattr(sample, part) for sample in times] for name, times in samples.items()}
        median = {name: statistics.median(values) for name, values in seconds.items()}
        print(part.capitalize())
        for name, values in seconds.items():
            print(f"  {name:20} {median[name]:6.2f} s  ({min(values):.2f} to {max(values):.2f})")
        for peer, most in [("ProcessPoolExecutor", MOST_OVER_POOL), ("Dask", 1)]:
            if peer in median:
                ratio = median["Signalbox"] / median[peer]
                print(f"  Signalbox / {peer}: {ratio:.2f} (target: under {most})")
                met = met and ratio < most
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
