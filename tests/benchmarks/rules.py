#!/usr/bin/env python3
"""`auto` beside `easy` and the presets of `rule`, on the logs of batch machines.

Usage: tests/benchmarks/rules.py build/bin/signalbox LOG...
"""

import json
import subprocess
import sys
from pathlib import Path

PRESETS = ["shortest", "smallest-area", "wfp3", "f1"]
CONTENDERS = {"auto": [], "easy": ["--strategy", "easy"],
              **{preset: ["--strategy", "rule", "--set", f"rank={preset}"] for preset in PRESETS}}


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for log in sys.argv[2:]:
        print(f"{Path(log).name}\n  {'':14} {'mean wait':>10} {'slowdown':>9} {'longest wait':>13}")
        for name, options in CONTENDERS.items():
            run = json.loads(subprocess.check_output(
                [sys.argv[1], "run", "--trace", log, *options, "--set", "eta=off", "--json"],
                stderr=subprocess.DEVNULL))
            print(f"  {name:14} {run['wait_s']['mean'] / 60:6.0f} min {run['bounded_slowdown']['mean']:9.1f} "
                  f"{run['wait_s']['max'] / 3600:11.0f} h")


if __name__ == "__main__":
    main()
