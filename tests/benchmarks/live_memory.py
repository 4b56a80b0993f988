#!/usr/bin/env python3
"""Measure the memory of live runs: one that stays open and is fed tiny tasks, an idle one, and a very long queue.

Memory is the resident set of the console and of its agent, from /proc.
"""

import argparse
import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SETTLING_SECONDS = 3


def status_bytes(process: int, field: str) -> int:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


class Run:
    """A live run in a folder of its own, and its control socket."""

    def __init__(self, program: Path, folder: Path, arguments: list[str]) -> None:
        self.folder = folder
        (folder / "endpoints.yaml").write_text(f"endpoints: [{{name: here, cpus: {len(os.sched_getaffinity(0))}}}]\n")
        self.began = time.time()
        self.console = subprocess.Popen(
            [str(program), "run", "--live", "--endpoints", "endpoints.yaml", "--session", "s.signalbox", *arguments],
            cwd=folder, env=os.environ | {"XDG_DATA_HOME": str(folder)}, stdout=subprocess.DEVNULL)
        while not (sockets := list(folder.glob("s.signalbox.files/*/control"))):
            if self.console.poll() is not None:
                raise RuntimeError("the run ended at once")
            time.sleep(0.01)
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(sockets[0]))
        self.stream = connection.makefile("rw")

    def ask(self, **request: Any) -> Any:
        self.stream.write(json.dumps(request) + "\n")
        self.stream.flush()
        answer = json.loads(self.stream.readline())
        if not answer["ok"]:
            raise RuntimeError(answer["error"])
        return answer

    def wait_until_idle(self) -> None:
        while (tasks := self.ask(op="status")["tasks"])["completed"] < tasks["total"]:
            time.sleep(0.1)

    def agent(self) -> int:
        """Return the process that serves this run's agent folder."""
        for path in sorted(Path("/proc").glob("[0-9]*/cmdline"), key=lambda path: int(path.parent.name)):
            with contextlib.suppress(OSError):
                words = path.read_bytes().split(b"\0")
                if words[0].endswith(b"signalbox-agent") and any(bytes(self.folder) in word for word in words):
                    return int(path.parent.name)
        raise RuntimeError("the run has no agent")

    def resident(self) -> tuple[int, int]:
        time.sleep(SETTLING_SECONDS)
        return status_bytes(self.console.pid, "VmRSS"), status_bytes(self.agent(), "VmRSS")


@contextlib.contextmanager
def live_run(program: Path, arguments: list[str], commands: str = "") -> Iterator[Run]:
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "commands.txt").write_text(commands)
        run = Run(program.resolve(), Path(name), arguments)
        try:
            yield run
        finally:
            run.console.terminate()
            run.console.wait()


def open_run(program: Path, tasks: int, batch: int, idle: int) -> None:
    def feed(count: int) -> None:
        for _ in range(count // batch):
            first = run.ask(op="status")["tasks"]["total"]
            run.ask(op="submit", tasks=[{"id": f"task-{first + n}", "command": f"true {n}"} for n in range(batch)])
            run.wait_until_idle()

    with live_run(program, ["--stay-open"]) as run:
        feed(batch)
        before = run.resident()
        feed(tasks)
        after = run.resident()
        print(f"An open run fed {tasks} named tasks, {batch} at a time, in bytes a task (target: at most 200):")
        print(f"  console {(after[0] - before[0]) / tasks:.0f}, agent {(after[1] - before[1]) / tasks:.0f}")
        time.sleep(idle)
        rested = run.resident()
        print(f"Then idle for {idle} s, in KB: console {(rested[0] - after[0]) / 1000:+.0f}, "
              f"agent {(rested[1] - after[1]) / 1000:+.0f}")


def long_queue(program: Path, tasks: int) -> None:
    commands = "".join(f"test -e first || touch first; sleep 1 # {number}\n" for number in range(tasks))
    with live_run(program, ["--trace", "commands.txt"], commands) as run:
        while (counts := run.ask(op="status")["tasks"])["waiting"] + counts["running"] + counts["completed"] < tasks:
            time.sleep(0.1)
        resident = run.resident()[0]
        print(f"{tasks} queued commands, in bytes each (target: at most 1000):")
        print(f"  {resident / tasks:.0f}, and {status_bytes(run.console.pid, 'VmHWM') / tasks:.0f} at the peak")
        first = (run.folder / "first").stat().st_mtime - run.began
        began = time.time()
        subprocess.run([str(program.resolve()), "inspect", "commands.txt"], cwd=run.folder, check=True,
                       stdout=subprocess.DEVNULL)
        print(f"The first started {first:.2f} s after the program did; loading alone takes {time.time() - began:.2f} s"
              " (target: 1 s after loading)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/signalbox")
    parser.add_argument("--fed", type=int, default=200_000, help="0 leaves out the open run")
    parser.add_argument("--batch", type=int, default=2000)
    parser.add_argument("--idle", type=int, default=60, help="seconds")
    parser.add_argument("--queued", type=int, default=500_000, help="0 leaves out the long queue")
    options = parser.parse_args()
    if options.queued:
        long_queue(options.program, options.queued)
    if options.fed:
        open_run(options.program, options.fed, options.batch, options.idle)


if __name__ == "__main__":
    main()
