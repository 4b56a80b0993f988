"""A trainer for tests, which sleeps for as long as it is told to. It notes in "clashes" any GPU that it must share."""
import argparse
import fcntl
import os
import sys
import time
from pathlib import Path

from signalbox_trainer import Trainer


def hold_gpus() -> None:
    for device in filter(None, os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")):
        try:
            fcntl.flock(os.open(f"gpu-{device}", os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            with open("clashes", "a") as clashes:
                print(os.environ["SIGNALBOX_TASK"], device, file=clashes)


def work(trainer: Trainer, options: argparse.Namespace) -> None:
    saved = trainer.checkpoint / "step"
    time.sleep(options.load)
    step = int(saved.read_text()) if trainer.resume and saved.exists() else 0
    while True:
        for stage in ("storage", "gpu"):
            with trainer.stage(stage):
                time.sleep(getattr(options, stage))
        trainer.finished_step(step := step + 1)
        if trainer.stop_requested:
            time.sleep(options.save)
            if trainer.rank == 0 and not trainer.probe:
                saved.parent.mkdir(exist_ok=True)
                saved.write_text(str(step))
            trainer.exit_checkpointed()
        if not trainer.probe and (step >= options.steps or Path("go").exists()):
            return


def main() -> None:
    parser = argparse.ArgumentParser()
    for seconds in ("--load", "--save", "--storage", "--gpu"):
        parser.add_argument(seconds, type=float, default=0)
    parser.add_argument("--steps", type=int, default=sys.maxsize, help='it also ends once the file "go" exists')
    options = parser.parse_args()
    hold_gpus()
    with Trainer() as trainer:
        trainer.register()
        if trainer.role == "worker":
            work(trainer, options)
        while trainer.role == "server" and not trainer.stop_requested:
            time.sleep(0.01)


if __name__ == "__main__":
    main()
