#!/usr/bin/env python3
"""How well the 80% intervals hold in the demos and in seeded runs of 20 to 200 tasks.

Usage: tests/benchmarks/small_runs.py build/bin/signalbox [RUNS [FIRST_SEED [OPTION...]]]

The options, such as `--strategy easy`, are passed to the seeded runs.
"""

import csv
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str | float]

DEMOS = ("backfill", "continuum", "elastic", "far-memory", "interleave", "local", "outage", "race")
# A seed draws one value of each.
TRAITS = {
    "arrivals": ("at once", "in waves", "light stream", "heavy stream"),
    "functions": ("one", "few", "many"),
    "limits": ("none", "by function", "by task"),
    "users": ("none", "several"),
    "times": ("constant", "steady", "scattered"),
    "endpoints": ("one", "alike", "unlike"),
}
SIGMAS = {"constant": 0.0, "steady": 0.3, "scattered": 1.0}


@dataclass
class Score:
    """Of one run. The interval score is in multiples of its mean JCT, so that runs of any length compare."""

    tasks: int
    inside: float
    interval_score: float


def log_uniform(rng: random.Random, least: float, most: float) -> float:
    return math.exp(rng.uniform(math.log(least), math.log(most)))


def make_endpoints(rng: random.Random, kind: str) -> list[Row]:
    if kind == "one":
        return [{"name": "e", "cpus": rng.choice((4, 8, 16, 32)), "speed": 1}]
    return [{"name": f"e{index}", "cpus": rng.choice((4, 8)),
             "speed": round(log_uniform(rng, 0.4, 2.5), 2) if kind == "unlike" else 1}
            for index in range(rng.randint(2, 5))]


def make_tasks(rng: random.Random, traits: dict[str, str], endpoints: list[Row]) -> list[Row]:
    count = rng.randint(20, 200)
    functions = {"one": 1, "few": 4, "many": 20}[traits["functions"]]
    usual = [log_uniform(rng, 10, 600) for _ in range(functions)]
    widths = [rng.choice((1, 1, 1, 2, 4)) for _ in range(functions)]
    # In multiples of the time taken on the slowest endpoint, which users overstate by a little or by a lot.
    slack = log_uniform(rng, 1.5, 15)
    slacks = [slack * rng.uniform(1, 2) for _ in range(functions)]
    slowest = min(float(endpoint["speed"]) for endpoint in endpoints)
    sigma = SIGMAS[traits["times"]]
    tasks: list[Row] = []
    for index in range(count):
        function = rng.randrange(functions)
        seconds = usual[function] * rng.lognormvariate(0, sigma)
        task: Row = {"id": f"t{index}", "function": f"f{function}", "cpus": widths[function],
                     "duration": round(seconds, 2)}
        if traits["limits"] == "by function":
            task["time_limit"] = math.ceil(usual[function] * math.exp(sigma) * slacks[function] / slowest)
        elif traits["limits"] == "by task":
            task["time_limit"] = math.ceil(seconds * slack * rng.uniform(0.8, 2.5) / slowest)
        if traits["users"] == "several":
            task["user"] = f"u{function % 5 if rng.random() < 0.7 else rng.randrange(5)}"
        tasks.append(task)

    capacity = sum(float(endpoint["cpus"]) * float(endpoint["speed"]) for endpoint in endpoints)
    busy = sum(float(task["duration"]) * float(task["cpus"]) for task in tasks) / capacity
    load = {"light stream": 0.5, "heavy stream": 1.1}.get(traits["arrivals"])
    now = 0.0
    for index, task in enumerate(tasks):
        if load:
            now += rng.expovariate(load * count / busy)
        elif traits["arrivals"] == "in waves":
            now = 4 * index // count * busy / 3
        task["arrival"] = round(now, 2)
    return tasks


def write_run(seed: int, folder: Path) -> tuple[dict[str, str], list[str]]:
    """Return the traits of a seed's workload, and the arguments that run it."""
    rng = random.Random(seed)
    traits = {name: rng.choice(values) for name, values in TRAITS.items()}
    endpoints = make_endpoints(rng, traits["endpoints"])
    arguments = []
    for option, rows in (("--endpoints", endpoints), ("--trace", make_tasks(rng, traits, endpoints))):
        path = folder / f"{option[2:]}.csv"
        with path.open("w", newline="") as file:
            table = csv.DictWriter(file, list(rows[0]))
            table.writeheader()
            table.writerows(rows)
        arguments += [option, str(path)]
    return traits, arguments


def simulate(program: str, arguments: list[str]) -> list[Score]:
    """Return the run's score, or none if no task had an ETA."""
    # A task that runs out of time makes the exit status 1.
    result = subprocess.run([program, "run", *arguments, "--json"], capture_output=True, text=True, check=False)
    if not result.stdout:
        sys.exit(result.stderr)
    figures = json.loads(result.stdout)
    eta = figures["eta"]
    if eta["count"] == 0:
        return []
    return [Score(eta["count"], eta["count"] * eta["interval_coverage"],
                  eta["interval_score_s"] / figures["jct_s"]["mean"])]


def show(name: str, scores: list[Score]) -> None:
    if scores:
        tasks = sum(score.tasks for score in scores)
        print(f"{name:26}{len(scores):6}{tasks:8}{sum(score.inside for score in scores) / tasks:8.1%}"
              f"{statistics.fmean(score.interval_score for score in scores):12.2f}"
              f"{statistics.median(score.interval_score for score in scores):8.2f}")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program = sys.argv[1]
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 50
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    print(f"{'':26}{'Runs':>6}{'Tasks':>8}{'Inside':>8}{'Score: mean':>12}{'median':>8}")
    demos: list[Score] = []
    for demo in DEMOS:
        scores = simulate(program, [f"demo:{demo}", "--set", "eta=forecast"])
        show(f"demo:{demo}", scores)
        demos += scores
    seeded: list[Score] = []
    by_trait: dict[tuple[str, str], list[Score]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + runs):
            traits, arguments = write_run(seed, Path(folder))
            scores = simulate(program, arguments + sys.argv[4:])
            seeded += scores
            for trait in traits.items():
                by_trait[trait] += scores
    for name, values in TRAITS.items():
        for value in values:
            show(f"{name}: {value}", by_trait[name, value])
    show("All demos", demos)
    show("All seeded runs", seeded)
    show("Pooled", demos + seeded)


if __name__ == "__main__":
    main()
