#!/usr/bin/env python3
"""The ablations of the Optimus paper: its placement swapped for a baseline's, its sizing swapped, and both.

Usage: tests/benchmarks/placement.py build/bin/signalbox [SEEDS]

Each figure is a variant's over Optimus's on the same jobs: the geometric mean over seeds, with the least and the most.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SCENARIO = Path(__file__).with_name("placement.yaml")
TESTBED = "name,nodes,cpus,memory,gpus\ncpu,7,16,80GiB,0\ngpu,6,8,48GiB,2\n"
# The strategy, the placement, and the paper's ratios of mean JCT and of makespan (its figures 19, 18 and 11).
VARIANTS = (
    ("optimus", "least-loaded", 1.17, 1.13),
    ("optimus", "packed", 1.12, 1.09),
    ("drf", "even", 1.62, 1.31),
    ("tetris", "even", 1.33, 1.14),
    ("drf", "least-loaded", 2.39, 1.63),
    ("tetris", "packed", 1.74, 1.22),
)


def simulate(program: str, inputs: list[str], strategy: str, placement: str, seeds: int) -> list[tuple[float, float]]:
    """Return the mean JCT and the makespan of each seed."""
    results = []
    for seed in range(1, seeds + 1):
        run = subprocess.run([program, "run", *inputs, "--strategy", strategy, "--set", f"placement={placement}",
                              "--seed", str(seed), "--json"], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(f"{strategy} with {placement} placement failed: {run.stderr}")
        figures = json.loads(run.stdout)
        results.append((figures["jct_s"]["mean"], figures["makespan_s"]))
    return results


def show_table(title: str, program: str, inputs: list[str], seeds: int) -> None:
    optimus = simulate(program, inputs, "optimus", "even", seeds)
    print(f"\n{title}\n{'Sizing':9}{'Placement':14}{'Mean JCT':21}{'paper':8}{'Makespan':21}paper")
    for strategy, placement, *published in VARIANTS:
        variant = simulate(program, inputs, strategy, placement, seeds)
        line = f"{strategy:9}{placement:14}"
        for figure, paper in enumerate(published):
            ratios = [its[figure] / base[figure] for its, base in zip(variant, optimus)]
            line += f"{statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})  {paper:<8}"
        print(line.rstrip())


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 10
    with tempfile.TemporaryDirectory() as folder:
        nodes, plain = Path(folder, "nodes.csv"), Path(folder, "plain.yaml")
        nodes.write_text(TESTBED)
        plain.write_text(SCENARIO.read_text().replace("-networked", ""))
        for title, inputs in (("Six like nodes", [str(SCENARIO)]),
                              ("The paper's testbed", [str(SCENARIO), "--endpoints", str(nodes)]),
                              ("The testbed, without model sizes", [str(plain), "--endpoints", str(nodes)])):
            show_table(title, sys.argv[1], inputs, seeds)


if __name__ == "__main__":
    main()
