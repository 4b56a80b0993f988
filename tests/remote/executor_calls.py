"""Checks calls of every kind through signalbox.Executor, whose keywords are the JSON argument."""

import dataclasses
import json
import os
import sys

import signalbox


@dataclasses.dataclass
class Box:
    content: bytes


class Spoilt(Exception):
    pass


def spoil():
    raise Spoilt("milk")


def choose(model):
    global MODEL
    MODEL = model


MODEL = None

with signalbox.Executor(initializer=choose, initargs=["big"], **json.loads(sys.argv[1])) as pool:
    data = os.urandom(100_000)
    box = pool.submit(lambda times: Box(data * times), 2)
    squares = pool.map(lambda n: n * n, range(6), chunksize=3)
    model = pool.submit(lambda: print("printed there") or MODEL)
    spoilt = pool.submit(spoil)
    crashed = pool.submit(os._exit, 3)

    assert box.result() == Box(data * 2)
    assert list(squares) == [0, 1, 4, 9, 16, 25]
    assert model.result() == "big", model.result()
    assert type(spoilt.exception()) is Spoilt and "in spoil" in str(spoilt.exception().__cause__), spoilt.exception()
    assert isinstance(crashed.exception(), signalbox.CallError), crashed.exception()
    print(pool.submit(lambda: [name for name in ["SSH_CONNECTION", "SLURM_JOB_ID"] if name in os.environ]).result())
