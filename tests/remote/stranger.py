"""Runs a worker of the example trainer while two strangers call on its server: one silent, and one with a wrong key.

Usage: stranger.py LOG COMMAND..., where LOG is what the server prints.
"""
import contextlib
import socket
import subprocess
import sys
import time
from pathlib import Path

from train import Link

log = Path(sys.argv[1])
while not log.exists() or not log.read_text().endswith("\n"):
    time.sleep(0.02)
host, port = log.read_text().splitlines()[0].split()[-3::2]
# The server answers nobody until the worker has registered, and then finds these two calls first.
with socket.create_connection((host, int(port))), socket.create_connection((host, int(port))) as forger:
    with subprocess.Popen(sys.argv[2:], close_fds=False) as worker, contextlib.suppress(OSError):
        Link(forger, b"a guess", serving=False)
        sys.exit("the server took a stranger for a worker")
sys.exit(worker.returncode)
