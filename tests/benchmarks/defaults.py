#!/usr/bin/env python3
"""How Signalbox does with no option set: its cost beside SimGrid, and `auto` beside the best simple strategy.

Usage: tests/benchmarks/defaults.py build/bin [SHARED [SEED]]

SHARED is the folder with the public logs under traces/ and the generator of workload shapes under cases/shapes/.
Costs are CPU time, as multiples of S: SimGrid's time for a million tasks, measured before and after.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from sessions import ENDPOINTS, measure, write_inputs

RIVALS = ["easy", "first-fit", "smallest-eta"]
FEW, SOME, MANY = 2_000, 20_000, 200_000


def jct_over_best(run: list[str]) -> float:
    def jct(strategy: str) -> float:
        output = subprocess.check_output([*run, "--strategy", strategy, "--set", "eta=off", "--json"],
                                         stderr=subprocess.DEVNULL)
        return float(json.loads(output)["jct_s"]["mean"])

    return jct("auto") / min(jct(rival) for rival in RIVALS)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    programs = Path(sys.argv[1])
    shared = Path(sys.argv[2]) if len(sys.argv) > 2 else None
    seed = sys.argv[3] if len(sys.argv) > 3 else "1"
    run = [str(programs / "signalbox"), "run", "--log-level", "error"]

    def run_on(endpoints: Path, trace: Path) -> list[str]:
        return [*run, "--endpoints", str(endpoints), "--trace", str(trace)]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, 1_000_000)
        simgrid = [str(programs / "simgrid_round_robin"), str(folder / "tasks.csv"), str(ENDPOINTS)]
        million = run_on(folder / "endpoints.yaml", folder / "tasks.csv")
        before = measure(simgrid).cpu
        costs = {"a million tasks": measure(million).cpu}
        for log in [*shared.glob("traces/swf/SDSC-BLUE*"), *shared.glob("traces/sacct/*pozidriv*")] if shared else []:
            costs[log.name] = measure([*run, "--trace", str(log)]).cpu
        unit = (before + measure(simgrid).cpu) / 2
        print(f"S is {unit:.1f} s")
        for work, cost in costs.items():
            print(f"  {work:32} {cost / unit:5.2f} S")
        if shared is None:
            return
        alibaba = shared / "traces/alibaba-gpu2023"
        ratio = jct_over_best(run_on(alibaba / "openb_node_list_all_node.csv", alibaba / "openb_pod_list_default.csv"))
        print(f"Alibaba: auto's mean JCT is {ratio:.3f} times the best of {', '.join(RIVALS)}")

        generate = [sys.executable, "-B", str(shared / "cases/shapes/generate.py")]
        print(f"{'Shape':22}JCT at {FEW:,}   cost at {SOME:,}   growth to {MANY:,}")
        for shape in subprocess.check_output(generate, text=True).split():
            def shaped(count: int) -> list[str]:
                subprocess.check_call([*generate, shape, str(count), str(folder / "shape"), seed])
                return run_on(folder / "shape/endpoints.csv", folder / "shape/tasks.csv")

            ratio, some, many = jct_over_best(shaped(FEW)), measure(shaped(SOME)).cpu, measure(shaped(MANY)).cpu
            print(f"  {shape:20}{ratio:12.3f}{some / unit:15.2f} S{many / some:20.1f}", flush=True)


if __name__ == "__main__":
    main()
