"""A small real trainer: synchronous logistic regression with parameter servers and workers.

Each server keeps a slice of the weights, and each worker takes a share of every batch. A batch depends on its step
alone, so the model comes out the same however often the job is stopped and whatever its size. The processes talk over
Unix sockets, so they must be on one machine. A job without servers has one inside worker 0.
"""
from __future__ import annotations

import argparse
import contextlib
import json
import math
import os
import random
import socket
import struct
import sys
import threading
import time
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from signalbox_trainer import Peer, Trainer

Example = tuple[list[float], float]
GO_ON, STOP, FINISHED = "go on", "stop", "finished"


@dataclass
class Model:
    weights: list[float]
    step: int = 0
    epoch_loss: float = 0.0
    losses: list[float] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        fresh = path.with_name(path.name + ".new")
        fresh.write_text(json.dumps(asdict(self)))
        fresh.replace(path)


class Link:
    """Lines of JSON between a worker and a server."""

    def __init__(self, connection: socket.socket) -> None:
        self.stream = connection.makefile("rw")

    def send(self, **message: Any) -> None:
        print(json.dumps(message), file=self.stream, flush=True)

    def receive(self) -> Any:
        line = self.stream.readline()
        if not line:
            raise ConnectionError("a peer has gone")
        return json.loads(line)


def connect(server: Peer) -> Link:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect("\0" + server.address)
    except OSError:
        sys.exit(f"cannot reach {server.role} {server.rank} on {server.host}: this trainer needs a single machine")
    return Link(connection)


def serve(listener: socket.socket, workers: int, rate: float) -> str:
    """Applies the workers' gradients, a step at a time, until worker 0 says that it was the last."""
    links: list[Link] = []
    while len(links) < workers:
        connection, _ = listener.accept()
        _, user, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        if user == os.getuid():
            links.append(Link(connection))
    weights = [link.receive() for link in links][0]["weights"]
    order = GO_ON
    while order == GO_ON:
        pushes = sorted((link.receive() for link in links), key=lambda push: int(push["rank"]))
        weights = [weight - rate * sum(push["gradient"][i] for push in pushes) for i, weight in enumerate(weights)]
        order = pushes[0]["order"]
        for link in links:
            link.send(weights=weights, loss=sum(push["loss"] for push in pushes), order=order)
    return order


def read_examples(step: int, indices: range, features: int) -> list[Example]:
    examples = []
    for index in indices:
        draw = random.Random(step * 1_000_003 + index)
        point = [draw.uniform(-1, 1) for _ in range(features)]
        score = sum(value * math.cos(i) for i, value in enumerate(point)) + draw.gauss(0, 0.3)
        examples.append((point, float(score > 0)))
    return examples


def gradient_of(weights: list[float], examples: list[Example], batch: int) -> tuple[list[float], float]:
    """These examples' part of the batch's mean gradient and mean loss."""
    gradient, loss = [0.0] * len(weights), 0.0
    for point, label in examples:
        score = sum(weight * value for weight, value in zip(weights, point))
        loss += (max(score, 0) - score * label + math.log1p(math.exp(-abs(score)))) / batch
        error = (0.5 + 0.5 * math.tanh(score / 2) - label) / batch
        gradient = [total + error * value for total, value in zip(gradient, point)]
    return gradient, loss


def is_last_step(model: Model, trainer: Trainer, options: argparse.Namespace, steps_per_epoch: int) -> bool:
    if trainer.probe:
        return False
    total = options.steps or (trainer.epochs and trainer.epochs * steps_per_epoch)
    if total:
        return bool(model.step + 1 >= total)
    epochs = len(model.losses)
    return epochs >= 100 or (epochs >= 10 and model.losses[-10] - model.losses[-1] <= trainer.converge)


def work(trainer: Trainer, servers: list[Peer], options: argparse.Namespace) -> str:
    saved = trainer.checkpoint / "model.json"
    model = Model([0.0] * options.features)
    if trainer.resume and saved.exists():
        model = Model(**json.loads(saved.read_text()))
    leads = trainer.rank == 0 and not trainer.probe
    steps_per_epoch = math.ceil(trainer.steps_per_epoch or 20)
    links = {connect(server): slice(index, None, len(servers)) for index, server in enumerate(servers)}
    for link, part in links.items():
        link.send(weights=model.weights[part])
    print(f"from step {model.step} with {trainer.servers} servers and {trainer.workers} workers", flush=True)

    order = GO_ON
    while order == GO_ON:
        with trainer.stage("storage"):
            time.sleep(options.read_delay)
        with trainer.stage("cpu"):
            examples = read_examples(model.step, range(trainer.rank, options.batch, trainer.workers), options.features)
            gradient, loss = gradient_of(model.weights, examples, options.batch)
        last = is_last_step(model, trainer, options, steps_per_epoch)
        wish = FINISHED if last else STOP if trainer.stop_requested else GO_ON
        with trainer.stage("network"), trainer.waiting():
            for link, part in links.items():
                link.send(rank=trainer.rank, gradient=gradient[part], loss=loss, order=wish)
            for link, part in links.items():
                reply = link.receive()
                model.weights[part], loss, order = reply["weights"], reply["loss"], reply["order"]
        model.step += 1
        model.epoch_loss += loss / steps_per_epoch
        trainer.finished_step(model.step)
        epoch_ends = model.step % steps_per_epoch == 0
        if epoch_ends:
            model.losses.append(model.epoch_loss)
            model.epoch_loss = 0.0
            trainer.finished_epoch(len(model.losses), model.losses[-1])
        if leads and (epoch_ends or order == STOP):
            model.save(saved)
    if leads and order == FINISHED and options.output:
        model.save(options.output)
    print(f"{order} at step {model.step}")
    return order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, help="by default the task's epochs, or until the loss converges")
    parser.add_argument("--features", type=int, default=32)
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--rate", type=float, default=0.5, help="the learning rate")
    parser.add_argument("--read-delay", type=float, default=0, help="seconds a step, standing in for slow storage")
    parser.add_argument("--output", type=Path, help="where the finished model goes, as JSON")
    options = parser.parse_args()

    with Trainer() as trainer, contextlib.closing(socket.socket(socket.AF_UNIX)) as listener:
        address = f"signalbox-train-{uuid.uuid4()}"
        serves = trainer.role == "server" or (trainer.servers == 0 and trainer.rank == 0)
        if serves:
            listener.bind("\0" + address)
            listener.listen(trainer.workers)
        peers = trainer.register(address if serves else "")
        duty = (listener, trainer.workers, options.rate)
        if trainer.role == "server":
            order = serve(*duty)
        else:
            inner = threading.Thread(target=serve, args=duty, daemon=True)
            if serves:
                inner.start()
            order = work(trainer, [peer for peer in peers if peer.address], options)
            if serves:
                inner.join()
        if order == STOP:
            trainer.exit_checkpointed()


if __name__ == "__main__":
    main()
