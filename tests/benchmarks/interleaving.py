#!/usr/bin/env python3
"""Two real trainers with different bottlenecks on one slot: one after the other (fcfs), and interleaved (muri-l).

One job mostly computes. The other mostly waits for storage, for which a delay stands in. Both are held to one CPU, and
the slot's GPU is only a name for it. The figures are medians of alternating live runs.

Usage: tests/benchmarks/interleaving.py build/bin/signalbox [RUNS]
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TRAINER = Path(__file__).resolve().parents[2] / "resources/trainer/train.py"
STEPS = 100


def function(name: str, options: str, stages: list[str]) -> dict[str, object]:
    train = f"taskset -c {min(os.sched_getaffinity(0))} {shlex.join([sys.executable, '-B', str(TRAINER)])}"
    return {"name": name, "gpus": 1, "stages": stages, "command": f"{train} --steps {STEPS} {options}"}


def makespan(program: Path, strategy: str) -> float:
    scenario = {
        "endpoints": [{"name": "slot", "cpus": 1, "gpus": 1}],
        "functions": [function("reader", "--read-delay 0.04 --batch 64", ["40ms", "2ms", "0ms", "1ms"]),
                      function("cruncher", "--read-delay 0.002 --batch 2048", ["2ms", "40ms", "0ms", "1ms"])],
        "tasks": [{"function": "reader"}, {"function": "cruncher"}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.json").write_text(json.dumps(scenario))
        run = subprocess.run([str(program), "run", "s.json", "--live", "--strategy", strategy, "--json", "--session",
                              "s.signalbox", "--set", "keep_awake=false"], cwd=folder, capture_output=True, text=True,
                             env={**os.environ, "XDG_DATA_HOME": folder, "XDG_CONFIG_HOME": folder})
    if run.returncode != 0:
        sys.exit(f"{strategy} failed: {run.stderr}")
    return float(json.loads(run.stdout)["makespan_s"])


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    times = [(makespan(program, "fcfs"), makespan(program, "muri-l")) for _ in range(runs)]
    in_turn, interleaved = (statistics.median(column) for column in zip(*times))
    print(f"one after the other  {in_turn:5.2f} s\ninterleaved          {interleaved:5.2f} s")
    print(f"{in_turn / interleaved:.2f} times as fast")
    sys.exit(0 if interleaved < in_turn else 1)


if __name__ == "__main__":
    main()
