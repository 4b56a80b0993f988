#!/usr/bin/env python3
"""Simulation speed beside SimGrid, and how cost grows with tasks and nodes, for the general strategies.

Usage: tests/benchmarks/engine.py build/bin [--scaling | LOG.swf]

Times are of the whole process, reading the files included: medians of alternating runs. Growth is in CPU time.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sessions import ENDPOINTS, Cost, measure, write_inputs

TASKS = 1_000_000
REPEATS = 5
STRATEGIES = ["round-robin", "fastest-endpoint", "smallest-eta", "fcfs", "first-fit", "easy", "easy++", "edf",
              "multifactor", "auto"]


def simulation(programs: Path, endpoints: Path, trace: Path, strategy: str) -> list[str]:
    return [str(programs / "signalbox"), "run", "--endpoints", str(endpoints), "--trace", str(trace),
            "--strategy", strategy, "--set", "eta=off", "--json"]


def write_endpoints(path: Path, count: int, groups: int) -> Path:
    path.write_text("name,group\n" + "".join(f"e{n},g{n % groups}\n" for n in range(count)))
    return path


def beside_simgrid(programs: Path, folder: Path, logs: list[str]) -> None:
    write_inputs(folder, TASKS)
    trace = folder / "tasks.csv"
    grouped = write_endpoints(folder / "grouped.csv", ENDPOINTS, 10)
    commands = {"SimGrid, round robin": [str(programs / "simgrid_round_robin"), str(trace), str(ENDPOINTS)],
                "round-robin": simulation(programs, folder / "endpoints.yaml", trace, "round-robin"),
                "smallest-eta, 10 groups": simulation(programs, grouped, trace, "smallest-eta")}
    for log in logs:
        commands[f"easy, {Path(log).name[:20]}"] = [str(programs / "signalbox"), "run", "--trace", log, "--strategy",
                                                    "easy", "--set", "eta=off", "--log-level", "error"]
    theirs = float(subprocess.check_output(commands["SimGrid, round robin"]).split()[1])
    ours = json.loads(subprocess.check_output(commands["round-robin"]))["jct_s"]["mean"]
    if abs(ours - theirs) > 1e-3 * theirs:
        sys.exit(f"The two did different work: mean JCT {ours} against SimGrid's {theirs}.")

    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(REPEATS)]
    walls = {name: statistics.median(costs[name].wall for costs in rounds) for name in commands}
    print(f"{TASKS:,} tasks on {ENDPOINTS:,} one-CPU endpoints at 90% load; both give a mean JCT of {ours:.2f} s")
    for name, wall in walls.items():
        cpu = statistics.median(costs[name].cpu for costs in rounds)
        print(f"  {name:26} {wall:6.2f} s wall {cpu:6.2f} s CPU   SimGrid's time over it: "
              f"{walls['SimGrid, round robin'] / wall:5.2f}")


def growth(small: Cost, large: Cost) -> str:
    return f"{large.cpu / small.cpu:5.1f} /{large.megabytes / small.megabytes:4.1f}"


def scaling(programs: Path, folder: Path) -> None:
    traces = {}
    for tasks in (TASKS // 10, TASKS):
        write_inputs(folder, tasks)
        steady = (folder / "tasks.csv").rename(folder / f"steady{tasks}.csv")
        at_once = folder / f"at-once{tasks}.csv"
        # Line by line, since a child's peak memory starts from its parent's.
        with steady.open() as rows, at_once.open("w") as durations:
            durations.writelines(row.split(",")[1] for row in rows)
        traces[tasks] = (steady, at_once)
    few = write_endpoints(folder / "few.csv", ENDPOINTS, 10)
    many = write_endpoints(folder / "many.csv", 10 * ENDPOINTS, 10)
    print("Growth in time / memory     10 x tasks    10 x nodes    10 x tasks, all at once")
    for strategy in STRATEGIES:
        def cost(endpoints: Path, trace: Path) -> Cost:
            return measure(simulation(programs, endpoints, trace, strategy))

        steady, at_once = traces[TASKS // 10]
        base = cost(few, steady)
        print(f"  {strategy:25} {growth(base, cost(few, traces[TASKS][0]))}   {growth(base, cost(many, steady))}   "
              f"{growth(cost(few, at_once), cost(few, traces[TASKS][1]))}", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        if "--scaling" in sys.argv:
            scaling(Path(sys.argv[1]), Path(name))
        else:
            beside_simgrid(Path(sys.argv[1]), Path(name), sys.argv[2:])


if __name__ == "__main__":
    main()
