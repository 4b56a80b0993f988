#!/usr/bin/env python3
"""One poll of a watch of 50,000 jobs on 5,000 nodes, beside SimGrid's time for its million tasks.

Usage: tests/benchmarks/watch.py build/bin [JOBS [POLLS]]
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sessions import ENDPOINTS, measure, write_inputs

REPEATS = 3


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    programs = Path(sys.argv[1])
    report = subprocess.check_output([str(programs / "bench_watch"), *sys.argv[2:]], text=True)
    print(report, end="")
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), 1_000_000)
        peer = [str(programs / "simgrid_round_robin"), str(Path(name) / "tasks.csv"), str(ENDPOINTS)]
        theirs = statistics.median(measure(peer).wall for _ in range(REPEATS))
    for what, milliseconds in re.findall(r"^(Median poll, \D+?) +(\d+) ms", report, re.MULTILINE):
        print(f"{what}: {int(milliseconds) / 1000 / theirs:.2f} times SimGrid's {theirs:.1f} s")


if __name__ == "__main__":
    main()
