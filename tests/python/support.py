"""What the suites share. Each suite runs as a script, so what it defines is pickled by value."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path
from unittest import mock

import signalbox

#: Seconds. No test waits for as long unless it fails.
PATIENCE = 120
SETTINGS = {"keep_awake": False}


def eventually(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > give_up:
            raise AssertionError("the condition never came to hold")
        time.sleep(0.01)


def hold(name="held"):
    """Write this process's id in the file, and wait until the file "go" appears."""
    Path(name + ".new").write_text(str(os.getpid()))
    os.rename(name + ".new", name)
    eventually(Path("go").exists)
    return name


def holder(name="held"):
    """Wait until a call of hold() runs, and return its process's id."""
    eventually(Path(name).exists)
    return int(Path(name).read_text())


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def command(*arguments, **keywords):
    return subprocess.run([os.environ["SIGNALBOX"], *map(str, arguments)], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, timeout=PATIENCE, check=False, **keywords)


def status(session, *tasks):
    return json.loads(command("status", "--session", session, "--json", *tasks).stdout)


class Case(unittest.TestCase):
    """Each test has a folder of its own as its working folder and its home."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"], str(self.folder))
        environment = mock.patch.dict(os.environ, homes, PYTHONDONTWRITEBYTECODE="1")
        environment.start()
        self.addCleanup(environment.stop)

    def executor(self, max_workers=2, settings=None, **keywords):
        pool = signalbox.Executor(max_workers, settings=SETTINGS | (settings or {}), **keywords)
        self.addCleanup(pool.stop)
        return pool

    def start_script(self, source):
        """Start a program that can import this module."""
        Path("script.py").write_text(textwrap.dedent(source))
        path = os.pathsep.join([str(Path(__file__).parent), str(Path(signalbox.__file__).parents[1])])
        process = subprocess.Popen([sys.executable, "script.py"], env=os.environ | {"PYTHONPATH": path}, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def run_script(self, source):
        """Return what the program prints; it must succeed, and print nothing to standard error."""
        process = self.start_script(source)
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, err), (0, ""))
        return out
