#!/usr/bin/env python3
"""Time no-op commands run live, journalled, beside xargs -P, GNU parallel and Dask.

The tools run at equal parallelism. Signalbox starts a command with no shell syntax directly; the others use a shell.
The figures are medians of alternating runs, and Signalbox's is its whole process, from reading the task table to
closing the session.
"""

import argparse
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_OVER_XARGS = 1.25
LEAST_UNDER_PARALLEL = 4.0


def timed(command: list[str], folder: Path) -> float:
    """Return the wall time of one run, in a fresh data folder so that nothing learned carries over."""
    with tempfile.TemporaryDirectory(dir=folder) as data, (folder / "commands").open() as commands:
        environment = os.environ | {"XDG_DATA_HOME": data, "PARALLEL_HOME": data, "PARALLEL_SHELL": "/bin/sh"}
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, stdin=commands, stdout=subprocess.DEVNULL, check=True,
                       stderr=subprocess.PIPE)
        return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/signalbox")
    parser.add_argument("--tasks", type=int, default=5000)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-parallel", action="store_true", help="leave out GNU parallel and Dask, which are slow")
    options, passed_on = parser.parse_known_args()

    tools = {
        "signalbox": [str(options.program.resolve()), "run", "--live", "--trace", "tasks.csv", "--endpoints",
                      "endpoints.yaml", "--set", "keep_awake=false", *passed_on],
        "xargs": ["xargs", "-P", str(options.jobs), "-n", "1", "sh", "-c"],
    }
    if shutil.which("parallel") and not options.no_parallel:
        tools["parallel"] = ["parallel", "--will-cite", "-j", str(options.jobs)]
    if importlib.util.find_spec("distributed") and not options.no_parallel:
        tools["dask"] = [sys.executable, str(ROOT / "tests/benchmarks/peers/dask_launches.py"), str(options.jobs)]
    times: dict[str, list[float]] = {name: [] for name in tools}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "commands").write_text("true\n" * options.tasks)
        (folder / "tasks.csv").write_text("command\n" + "true\n" * options.tasks)
        (folder / "endpoints.yaml").write_text(f"endpoints: [{{name: here, cpus: {options.jobs}}}]\n")
        for _ in range(options.runs):
            for tool, command in tools.items():
                times[tool].append(timed(command, folder))

    median = {tool: statistics.median(samples) for tool, samples in times.items()}
    print(f"{options.tasks} commands, {options.jobs} at a time, median of {options.runs}")
    for tool, samples in times.items():
        print(f"  {tool:10} {median[tool]:6.2f} s  ({min(samples):.2f} to {max(samples):.2f})")
    over = median["signalbox"] / median["xargs"]
    print(f"signalbox / xargs: {over:.2f} (target: at most {MOST_OVER_XARGS})")
    met = over <= MOST_OVER_XARGS
    if "parallel" in median:
        under = median["parallel"] / median["signalbox"]
        print(f"parallel / signalbox: {under:.2f} (target: at least {LEAST_UNDER_PARALLEL})")
        met = met and under >= LEAST_UNDER_PARALLEL
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
