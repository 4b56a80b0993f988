#!/usr/bin/env python3
"""The CPU time of whole simulations under the far-memory, elastic and GPU-sharing strategies, without ETAs.

Usage: tests/benchmarks/policies.py build/bin/signalbox [FOLDER_OF_MURI_TRACES]

bench_optimus_round times a single round of Optimus.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = 3
MURI_TARGETS = {"trace3_pr": 1, "trace4": 10}
LARGE_RACK = """
endpoints: [{name: rack, nodes: 39, cpus: 48, memory: 192GiB, far_memory: 768GiB}]
settings: {reclaimer_cpus: 3}
generate:
  count: 6000
  over: 10s
  mix:
    - {function: quicksort-upstream-large, weight: 30}
    - {function: kmeans-sim-large, weight: 15}
    - {function: memaslap-large, weight: 25}
    - {function: linpack-large, weight: 10}
    - {function: spark-large, weight: 10}
    - {function: tf-inception-large, weight: 10}
"""


def least_cpu_seconds(command: list[str]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(REPEATS):
        before = spent()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(spent() - before)
    return min(times)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    run = [sys.argv[1], "run", "--set", "eta=off", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        rack = Path(folder) / "rack.yaml"
        rack.write_text(LARGE_RACK)
        for strategy in ("far-variable", "far-optimal"):
            seconds = least_cpu_seconds([*run, str(rack), "--strategy", strategy])
            print(f"{strategy:13} 6,000 jobs on 39 nodes {seconds:6.2f} s")
    for traces in map(Path, sys.argv[2:]):
        for trace, target in MURI_TARGETS.items():
            inputs = ["--endpoints", str(traces / "n8g8.csv"), "--trace", str(traces / f"{trace}.csv")]
            for strategy in ("muri-s", "muri-l"):
                for autopack in ("true", "false"):
                    choice = ["--strategy", strategy, "--set", f"autopack={autopack}"]
                    seconds = least_cpu_seconds([*run, *inputs, *choice])
                    print(f"{strategy:7} autopack={autopack:5} {trace:13} {seconds:6.2f} s (target {target} s)")


if __name__ == "__main__":
    main()
