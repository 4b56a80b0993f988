"""Run clang-tidy on C++ sources: tidy.py BUILD_FOLDER SOURCE...

clang-tidy spends several seconds on each unit's system headers, whatever the unit holds. So the sources are checked
in the batches in which the build compiles them.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CHECKED_HEADERS = f"^{re.escape(str(ROOT))}/(app|core|ui|resources|tests)/"
GCC_ONLY = {"-Winvalid-pch", "-Werror", "-fno-semantic-interposition", "-Wno-subobject-linkage", "-flto",
            "-ffat-lto-objects"}
OPTIONS_WITH_VALUE = {"-o", "-c", "-include"}

Flags = tuple[str, ...]


def clang_flags(command: str) -> Flags:
    """Return a compiler command's options, less its files and precompiled header."""
    flags = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in OPTIONS_WITH_VALUE:
            next(words)
        elif word not in GCC_ONLY:
            flags.append(word)
    return tuple(flags)


def members(unit: Path) -> list[Path]:
    """Return the sources that one of the build's units compiles: itself, or the batch that it includes."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.+)"', unit.read_text(), re.M)]


def group_sources(build: Path, sources: set[Path]) -> dict[tuple[Path, Flags], list[Path]]:
    """Group the sources by unit. One that this configuration does not build borrows the flags of the nearest."""
    entries = json.loads((build / "compile_commands.json").read_text())
    built = {source: (Path(entry["file"]), clang_flags(entry["command"]))
             for entry in entries for source in members(Path(entry["file"]))}
    groups: dict[tuple[Path, Flags], list[Path]] = {}
    for source in sorted(sources):
        nearest = source if source in built else max(built, key=lambda other: len(os.path.commonpath([source, other])))
        unit, flags = built[nearest]
        groups.setdefault((unit if source in built else source, flags), []).append(source)
    return groups


def check(unit: Path, sources: list[Path], flags: Flags) -> bool:
    unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}",
               f"--header-filter={CHECKED_HEADERS}", str(unit), "--", *flags, "-w"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    groups = group_sources(build, {Path(name).resolve() for name in sys.argv[2:]})
    # The largest first, so that no core waits for one at the end.
    units = sorted(groups.items(), key=lambda group: -sum(source.stat().st_size for source in group[1]))
    (build / "tidy").mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = [pool.submit(check, build / "tidy" / f"unit{index}.cpp", sources, flags)
                   for index, ((_, flags), sources) in enumerate(units)]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
