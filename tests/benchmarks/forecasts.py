#!/usr/bin/env python3
"""How good ETAs and `auto` are on batch logs, and what they cost.

Usage: tests/benchmarks/forecasts.py build/bin/signalbox LOG.swf...
"""

import csv
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def simulate(program: str, log: str, strategy: str, eta: str) -> tuple[Any, dict[str, float], float]:
    """Return a run's figures, each task's absolute ETA error, and its CPU seconds."""
    with tempfile.NamedTemporaryFile("r", suffix=".csv") as table:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        result = subprocess.run([program, "run", "--trace", log, "--strategy", strategy, "--set", f"eta={eta}",
                                 "--json", "--tasks-csv", table.name], capture_output=True, check=True)
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        with open(table.name) as rows:
            errors = {row["id"]: abs(float(row["eta_s"]) - float(row["finish_s"]))
                      for row in csv.DictReader(rows) if row["eta_s"]}
    return json.loads(result.stdout), errors, seconds


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program = sys.argv[1]
    error_ratios, slowdown_ratios = [], []
    for log in sys.argv[2:]:
        easy, errors, seconds = simulate(program, log, "easy", "forecast")
        _, limit_errors, _ = simulate(program, log, "easy", "requested")
        auto, _, auto_seconds = simulate(program, log, "auto", "forecast")
        plain_seconds = simulate(program, log, "easy", "off")[2]
        print(Path(log).name)
        if limit_errors:
            ours = statistics.fmean(errors[task] for task in limit_errors if task in errors)
            theirs = statistics.fmean(limit_errors.values())
            error_ratios.append(ours / theirs)
            print(f"  ETA error of tasks with a limit: {ours:.0f} s; by their limits {theirs:.0f} s")
        eta = easy["eta"]
        print(f"  with an ETA {eta['count'] / easy['tasks']['completed']:.2%}, inside the interval "
              f"{eta['interval_coverage']:.1%}, interval score {eta['interval_score_s']:.0f} s")
        slowdown_ratios.append(auto["bounded_slowdown"]["mean"] / easy["bounded_slowdown"]["mean"])
        print(f"  auto over easy: slowdown {slowdown_ratios[-1]:.2f}, mean wait "
              f"{auto['wait_s']['mean'] / easy['wait_s']['mean']:.2f}, longest wait "
              f"{auto['wait_s']['max'] / easy['wait_s']['max']:.2f}")
        print(f"  CPU: easy {plain_seconds:.1f} s, with forecasts {seconds:.1f} s; auto with forecasts "
              f"{auto_seconds:.1f} s", flush=True)
    if error_ratios:
        print(f"Geometric mean of ETA error over that by limits: {statistics.geometric_mean(error_ratios):.3f}")
    print(f"Geometric mean of auto's slowdown over easy's: {statistics.geometric_mean(slowdown_ratios):.3f}")


if __name__ == "__main__":
    main()
