#!/usr/bin/env python3
"""Run each line of standard input through a shell, as tasks of a Dask cluster on loopback: dask_launches.py JOBS"""

import subprocess
import sys

from distributed import Client, LocalCluster


def run(command: str) -> int:
    return subprocess.run(command, shell=True, check=False).returncode


if __name__ == "__main__":
    with LocalCluster(n_workers=1, threads_per_worker=int(sys.argv[1]), host="127.0.0.1", dashboard_address=None,
                      scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster, Client(cluster) as client:
        sys.exit(max(client.gather(client.map(run, sys.stdin.read().splitlines(), pure=False))))
