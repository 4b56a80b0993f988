#!/usr/bin/env python3
"""Does the replay of one live training run rank strategies as live runs of them do?

Each workload runs live under every strategy. The first strategy's first run is then replayed under all of them. The
jobs are the example trainer, and all but one mostly wait, as if for storage, so two CPUs are enough.
The live figures are medians. It fails if the replay orders two strategies wrongly that are over 10% apart.

Usage: tests/benchmarks/training_replay.py build/bin/signalbox [RUNS]
"""

import itertools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TRAIN = shlex.join([sys.executable, "-B", str(Path(__file__).resolve().parents[2] / "resources/trainer/train.py")])


@dataclass
class Workload:
    name: str
    strategies: list[str]
    scenario: dict[str, object]


def gpu_job(name: str, options: str) -> dict[str, object]:
    return {"name": name, "gpus": 1, "command": f"taskset -c {min(os.sched_getaffinity(0))} {TRAIN} {options}"}


# Every worker reads its own share of a batch, so a step's delay falls with their number.
ELASTIC = f"{TRAIN} --read-delay $((120 / SIGNALBOX_WORKERS))e-3"
WORKLOADS = [
    Workload("Elastic training", ["optimus", "drf", "fcfs"], {
        "settings": {"probe_time": "500ms", "max_servers": 2},
        "endpoints": [{"name": "node", "cpus": 8}],
        "functions": [{"name": "fit", "command": ELASTIC,
                       "training": {"steps_per_epoch": 20, "ps": {"cpus": 1}, "worker": {"cpus": 1}}}],
        "tasks": [{"function": "fit", "epochs": epochs, "arrival": arrival}
                  for epochs, arrival in [(24, 0), (16, 8), (6, 16)]]}),
    Workload("One GPU", ["muri-l", "tiresias"], {
        "endpoints": [{"name": "slot", "cpus": 1, "gpus": 1}],
        "functions": [gpu_job("reader", "--steps 400 --read-delay 0.04 --batch 64"),
                      gpu_job("cruncher", "--steps 400 --read-delay 0.002 --batch 2048")],
        "tasks": [{"function": "reader"}, {"function": "cruncher"}]}),
]
FIGURES = ("makespan", "mean JCT")


def run(program: Path, folder: Path, *arguments: str) -> tuple[float, float]:
    # Each folder has its own models, so that no run starts from what another has learned.
    done = subprocess.run([str(program), "run", *arguments, "--json"], cwd=folder, capture_output=True, text=True,
                          env={**os.environ, "XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)})
    if done.returncode != 0:
        sys.exit(f"{shlex.join(arguments)} failed: {done.stderr}")
    result = json.loads(done.stdout)
    return float(result["makespan_s"]), float(result["jct_s"]["mean"])


def run_live(program: Path, folder: Path, workload: Workload, strategy: str) -> tuple[float, float]:
    folder.mkdir()
    (folder / "s.json").write_text(json.dumps(workload.scenario))
    return run(program, folder, "s.json", "--live", "--strategy", strategy, "--session", "s.signalbox", "--set",
               "keep_awake=false")


def ranks_alike(program: Path, workload: Workload, runs: int) -> bool:
    strategies = workload.strategies
    with tempfile.TemporaryDirectory() as scratch:
        rounds = [{strategy: run_live(program, Path(scratch, f"{strategy}-{number}"), workload, strategy)
                   for strategy in strategies} for number in range(runs)]
        replayed = {strategy: run(program, Path(scratch, f"{strategies[0]}-0"), "s.signalbox", "--strategy", strategy)
                    for strategy in strategies}
    alike = True
    for index, figure in enumerate(FIGURES):
        print(f"\n{workload.name}: {figure}, live and as replayed from a run under {strategies[0]}")
        live = {strategy: statistics.median(each[strategy][index] for each in rounds) for strategy in strategies}
        ranking = sorted(strategies, key=live.__getitem__)
        for strategy in ranking:
            model = replayed[strategy][index]
            print(f"  {strategy:9} {live[strategy]:5.1f} s  {model:5.1f} s  {model / live[strategy] - 1:+4.0%}")
        for better, worse in itertools.combinations(ranking, 2):
            if live[worse] > 1.1 * live[better] and replayed[worse][index] <= replayed[better][index]:
                print(f"  The replay does not put {better} before {worse}.")
                alike = False
    return alike


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    alike = [ranks_alike(Path(sys.argv[1]).resolve(), workload, runs) for workload in WORKLOADS]
    sys.exit(0 if all(alike) else 1)


if __name__ == "__main__":
    main()
