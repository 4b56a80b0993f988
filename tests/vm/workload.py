"""Programs that use memory, for the guest to squeeze. They check that every page comes back as it was."""

import json
import mmap
import os
import random
import sys
import time
from pathlib import Path
from typing import Callable

MIB = 1 << 20


class Memory:
    def __init__(self, mebibytes: int) -> None:
        self.data = mmap.mmap(-1, mebibytes * MIB, flags=mmap.MAP_PRIVATE)
        self.data.madvise(mmap.MADV_NOHUGEPAGE)
        self.pages = len(self.data) // mmap.PAGESIZE
        for page in range(self.pages):
            self.data[page * mmap.PAGESIZE] = page % 251 + 1

    def touch(self, page: int) -> None:
        if self.data[page * mmap.PAGESIZE] != page % 251 + 1:
            sys.exit(f"page {page} came back changed")

    def sweep(self) -> None:
        for page in range(self.pages):
            self.touch(page)


def wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(0.2)


def own_cgroup() -> dict[str, int]:
    """What the kernel says of this task's cgroup, under either version."""
    folder = Path(os.environ["SIGNALBOX_CGROUP_PROCS"]).parent
    stat = {name: int(value) for name, value in map(str.split, (folder / "memory.stat").read_text().splitlines())}
    if "total_swap" in stat:
        return {"limit": stat["hierarchical_memory_limit"], "far": stat["total_swap"],
                "local": int((folder / "memory.usage_in_bytes").read_text())}
    return {"limit": int((folder / "memory.high").read_text()), "local": int((folder / "memory.current").read_text()),
            "far": int((folder / "memory.swap.current").read_text()) - stat["swapcached"]}


def resized(mebibytes: int) -> None:
    """Notes its cgroup in a file for each phase: alone, squeezed by another task, and alone again."""
    memory = Memory(mebibytes)
    limit = 0
    for phase in ("alone", "squeezed", "released"):
        wait_until(lambda: own_cgroup()["limit"] != limit)
        for _ in range(3):
            memory.sweep()
        seen = own_cgroup()
        limit = seen["limit"]
        time.sleep(3)  # For a heartbeat to sample it.
        Path(phase).write_text(json.dumps({**seen, "cgroup": Path("/proc/self/cgroup").read_text()}))


def skewed(mebibytes: int) -> None:
    """Reads pages at random, some far more often than others, as a cache would."""
    memory = Memory(mebibytes)
    dice = random.Random(1)
    for _ in range(200_000):
        memory.touch(int(memory.pages * dice.random() ** 8))


if __name__ == "__main__":
    {"resized": resized, "skewed": skewed}[sys.argv[1]](int(sys.argv[2]))
