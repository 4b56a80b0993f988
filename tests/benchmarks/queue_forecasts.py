#!/usr/bin/env python3
"""Forecasts of real queues, scored against when the jobs really started and finished, and their cost beside SimGrid.

Usage: tests/benchmarks/queue_forecasts.py build/bin LOG...
"""

import csv
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

from sessions import ENDPOINTS, measure, write_inputs

LEFT_OUT = 0.03  # The first jobs of a log, which find the cluster empty.
MINUTE = 60
MISS_WEIGHT = 10  # 2 / (1 - 0.8), as the interval score has it.


@dataclass
class Job:
    """Seconds from its arrival."""

    wait: float
    predicted: float
    low: float
    high: float
    by_limits: float
    finish: float
    predicted_finish: float
    finish_by_limits: float

    def interval_score(self) -> float:
        return self.high - self.low + MISS_WEIGHT * max(0, self.low - self.wait, self.wait - self.high)


COLUMNS = ["start_s", "start_eta_s", "start_eta_low_s", "start_eta_high_s", "requested_start_eta_s", "finish_s",
           "eta_s", "requested_eta_s"]


def read_rows(table: Path) -> list[dict[str, str]]:
    with table.open(newline="") as file:
        return sorted(csv.DictReader(file), key=lambda row: float(row["arrival_s"]))


def scored_jobs(rows: list[dict[str, str]]) -> list[Job]:
    """Those that ran, and had a time limit."""
    return [Job(*(float(row[column]) - float(row["arrival_s"]) for column in COLUMNS))
            for row in rows[int(len(rows) * LEFT_OUT):] if all(row[column] for column in COLUMNS)]


def print_scores(name: str, jobs: list[Job]) -> tuple[float, float]:
    """Returns the start error over that of "no wait", and the finish error over that from limits."""
    no_wait = fmean(job.wait for job in jobs)
    error = fmean(abs(job.predicted - job.wait) for job in jobs)
    log_error = fmean(abs(math.log((job.predicted + MINUTE) / (job.wait + MINUTE))) for job in jobs)
    finish = fmean(abs(job.predicted_finish - job.finish) for job in jobs)
    finish_by_limits = fmean(abs(job.finish_by_limits - job.finish) for job in jobs)
    print(f"{name}: {len(jobs):,} jobs\n"
          f"  start:  no wait {no_wait:,.0f} s, limits {fmean(abs(job.by_limits - job.wait) for job in jobs):,.0f} s, "
          f"ours {error:,.0f} s ({error / no_wait:.2f}), log error {log_error:.2f}, "
          f"inside {fmean(job.low <= job.wait <= job.high for job in jobs):.1%}, "
          f"interval score {fmean(job.interval_score() for job in jobs):,.0f} s\n"
          f"  finish: limits {finish_by_limits:,.0f} s, ours {finish:,.0f} s ({finish / finish_by_limits:.2f})")
    return error / no_wait, finish / finish_by_limits


def print_beside_slurm(rows: list[dict[str, str]]) -> None:
    both = [row for row in rows if row.get("slurm_start_eta_s") and row["start_eta_s"] and row["start_s"]]
    if both:
        ours, slurms = (fmean(abs(float(row[column]) - float(row["start_s"])) for row in both)
                        for column in ("start_eta_s", "slurm_start_eta_s"))
        print(f"  over the {len(both)} jobs that Slurm estimated: Slurm {slurms:.0f} s, ours {ours:.0f} s")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    programs = Path(sys.argv[1])
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, 1_000_000)
        peer = [str(programs / "simgrid_round_robin"), str(folder / "tasks.csv"), str(ENDPOINTS)]
        table = folder / "forecasts.csv"
        for log in sys.argv[2:]:
            theirs = measure(peer)
            ours = measure([str(programs / "signalbox"), "run", log, "--as-recorded", "--tasks-csv", str(table)])
            rows = read_rows(table)
            ratios.append(print_scores(Path(log).name, scored_jobs(rows)))
            print_beside_slurm(rows)
            print(f"  {ours.wall:.1f} s, {ours.wall / theirs.wall:.1f} times SimGrid's {theirs.wall:.1f} s")
    start, finish = (geometric_mean(column) for column in zip(*ratios))
    print(f"Geometric means: start {start:.3f} of no wait, finish {finish:.3f} of limits")


if __name__ == "__main__":
    main()
