#!/usr/bin/env python3
"""What a large run costs with and without a session, and how long its Overview takes to read back.

Usage: tests/benchmarks/sessions.py build/bin/signalbox [TASKS]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ENDPOINTS = 1000
LOAD = 0.9
MEAN_DURATION = 10.0


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall  {self.cpu:6.2f} s CPU  {self.megabytes:5.0f} MB"


def measure(command: list[str]) -> Cost:
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def write_inputs(folder: Path, tasks: int) -> None:
    draw = random.Random(1)
    (folder / "endpoints.yaml").write_text("endpoints:\n" + "".join(f"  - name: e{n}\n" for n in range(ENDPOINTS)))
    with (folder / "tasks.csv").open("w") as table:
        table.write("arrival,duration\n")
        arrival = 0.0
        for _ in range(tasks):
            arrival += draw.expovariate(LOAD * ENDPOINTS / MEAN_DURATION)
            table.write(f"{arrival:.6f},{draw.expovariate(1 / MEAN_DURATION):.6f}\n")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program = sys.argv[1]
    tasks = int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, tasks)
        session = folder / "run.signalbox"
        run = [program, "run", "--endpoints", str(folder / "endpoints.yaml"), "--trace", str(folder / "tasks.csv"),
               "--strategy", "round-robin", "--set", "eta=off", "--json"]
        print(f"{tasks:,} tasks, round-robin, {ENDPOINTS:,} endpoints")
        print(f"without a session  {measure(run)}")
        print(f"with a session     {measure([*run, '--session', str(session)])}")
        print(f"overview read back {measure([program, 'inspect', str(session)])}")
        print(f"on disk            {session.stat().st_size / tasks:6.0f} bytes a task")


if __name__ == "__main__":
    main()
