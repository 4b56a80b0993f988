#!/usr/bin/env python3
"""The `slurm` strategy: its speed on a generated month beside SimGrid, and its distance from real runs.

Usage: tests/benchmarks/slurm_replay.py build/bin [EXPORT]...
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from sessions import ENDPOINTS, measure, write_inputs

JOBS = 200_000
NODES = 1_000
CPUS = 64
MONTH = 30 * 86_400
LOAD = 0.9
LIMITS = [minutes * 60 for minutes in (15, 30, 60, 120, 240, 480, 720, 1440, 2880)]
CONFIGURATION = f"""ClusterName=generated
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
PriorityType=priority/multifactor
PriorityWeightAge=1000
PriorityWeightFairshare=10000
PriorityWeightJobSize=1000
NodeName=n[0001-{NODES}] CPUs={CPUS} RealMemory=256000
PartitionName=main Nodes=ALL Default=YES
"""


def draw_size(dice: random.Random) -> tuple[int, int]:
    """Nodes and CPUs. Four jobs in five take part of a node."""
    if dice.random() < 0.8:
        return 1, dice.choice([1, 1, 2, 4, 8, 16, 32])
    nodes = dice.choices([1, 2, 4, 8, 16, 32, 64, 128], [40, 24, 16, 10, 5, 3, 1.5, 0.5])[0]
    return nodes, nodes * CPUS


def write_month(folder: Path) -> None:
    dice = random.Random(1)
    sizes = [draw_size(dice) for _ in range(JOBS)]
    lengths = [min(dice.lognormvariate(0, 1.3), 12) for _ in range(JOBS)]
    scale = LOAD * NODES * CPUS * MONTH / sum(cpus * length for (_, cpus), length in zip(sizes, lengths))
    arrivals = sorted(1_700_000_000 + dice.randrange(MONTH) for _ in range(JOBS))
    (folder / "slurm.conf").write_text(CONFIGURATION)
    with (folder / "sacct.txt").open("w") as log:
        log.write("JobID|User|Account|Partition|Submit|ElapsedRaw|State|NNodes|NCPUS|ReqMem|TimelimitRaw\n")
        for job, (arrival, (nodes, cpus), length) in enumerate(zip(arrivals, sizes, lengths)):
            seconds = math.ceil(length * scale)
            wanted = seconds * dice.uniform(1, 4)
            limit = next((limit for limit in LIMITS if limit >= wanted), max(seconds + 60, LIMITS[-1]))
            user = int(200 * dice.random() ** 2)
            log.write(f"{job + 1}|u{user}|a{user % 20}|main|{arrival}|{seconds}|COMPLETED|{nodes}|{cpus}|2000Mc|"
                      f"{limit // 60}\n")


def replay(programs: Path, export: Path) -> list[str]:
    return [str(programs / "signalbox"), "run", str(export), "--set", "eta=off", "--json"]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    programs = Path(sys.argv[1])
    for export in sys.argv[2:]:
        distance = json.loads(subprocess.check_output(replay(programs, Path(export))))["from_recorded"]
        recorded = distance["recorded_mean_wait_s"]
        print(f"{Path(export).name}: over the recorded mean wait, the mean wait is "
              f"{distance['mean_wait_s'] / recorded:.2f} and the mean start error "
              f"{distance['mean_abs_start_error_s'] / recorded:.2f}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "month").mkdir()
        write_month(folder / "month")
        write_inputs(folder, 1_000_000)
        peer = [str(programs / "simgrid_round_robin"), str(folder / "tasks.csv"), str(ENDPOINTS)]
        for _ in range(3):
            theirs, ours = measure(peer), measure(replay(programs, folder / "month"))
            print(f"{JOBS:,} jobs on {NODES:,} nodes: {ours.wall:.1f} s and {ours.megabytes:.0f} MB, "
                  f"{ours.wall / theirs.wall:.2f} times SimGrid's {theirs.wall:.1f} s for its million tasks")


if __name__ == "__main__":
    main()
