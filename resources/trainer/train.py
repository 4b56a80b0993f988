"""A small real trainer: synchronous logistic regression with parameter servers and workers.

Each server keeps a slice of the weights, and each worker takes a share of every batch. A batch depends on its step
alone, so the model comes out the same however often the job is stopped and whatever its size. A job without servers
has one inside worker 0.

The processes exchange JSON over TCP. Each server makes a key, which reaches the workers through Signalbox, and every
message is signed with it. Messages are not encrypted. A job on one machine listens on loopback alone.
"""
from __future__ import annotations

import argparse
import contextlib
import fcntl
import functools
import hmac
import ipaddress
import json
import math
import os
import queue
import random
import secrets
import socket
import struct
import sys
import threading
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Iterator

from signalbox_trainer import Peer, Trainer

Example = tuple[list[float], float]
GO_ON, STOP, FINISHED = "go on", "stop", "finished"
GREETING_SECONDS = 30
DIGEST_SIZE = 32
SIOCGIFADDR = 0x8915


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
    """Signed messages of JSON between a worker and a server. Raises OSError if the other end lacks the key."""

    def __init__(self, connection: socket.socket, key: bytes, serving: bool) -> None:
        self._connection = connection
        connection.settimeout(GREETING_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        ours = secrets.token_bytes(DIGEST_SIZE)
        connection.sendall(ours)
        theirs = self._read(DIGEST_SIZE)
        # A key for each direction of each link, and a count, so that no message is good a second time.
        self._sending_key = hmac.digest(key, bytes([serving]) + ours + theirs, "sha256")
        self._receiving_key = hmac.digest(key, bytes([not serving]) + theirs + ours, "sha256")
        self._sent = self._received = 0
        connection.sendall(self._signed(b"hello"))
        self._read_signed(len(b"hello"))
        connection.settimeout(None)

    def send(self, **message: Any) -> None:
        body = json.dumps(message).encode()
        self._connection.sendall(self._signed(struct.pack("!Q", len(body))) + self._signed(body))

    def receive(self) -> Any:
        size, = struct.unpack("!Q", self._read_signed(8))
        return json.loads(self._read_signed(size))

    def _signed(self, data: bytes) -> bytes:
        self._sent += 1
        return hmac.digest(self._sending_key, struct.pack("!Q", self._sent) + data, "sha256") + data

    def _read_signed(self, size: int) -> bytes:
        self._received += 1
        signature, data = self._read(DIGEST_SIZE), self._read(size)
        expected = hmac.digest(self._receiving_key, struct.pack("!Q", self._received) + data, "sha256")
        if not hmac.compare_digest(signature, expected):
            raise ConnectionError("a message is not from this job")
        return data

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            piece = self._connection.recv(size - len(data))
            if not piece:
                raise ConnectionError("a peer has gone")
            data += piece
        return bytes(data)


def own_addresses() -> Iterator[str]:
    """Where other machines may reach this one, likeliest first. It sends nothing, and looks up no name."""
    yield from os.environ.get("SSH_CONNECTION", "").split()[2:3]
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()]
    by_default = [route[0] for route in routes if route[1] == "00000000"]
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as asker:
        for interface in by_default + [route[0] for route in routes[1:]]:
            with contextlib.suppress(OSError):
                yield socket.inet_ntoa(fcntl.ioctl(asker, SIOCGIFADDR, struct.pack("40s", interface.encode()))[20:24])


def listen(machines: int, chosen: str | None) -> socket.socket:
    """On one address, never on all."""
    def listen_on(host: str) -> socket.socket:
        return socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)

    if machines > 1 and chosen:
        try:
            return listen_on(chosen)
        except OSError as error:
            sys.exit(f"cannot listen on {chosen}: {error.strerror}")
    for host in own_addresses() if machines > 1 else ():
        # A batch job inherits SSH_CONNECTION from another machine.
        with contextlib.suppress(OSError):
            if not ipaddress.ip_address(host).is_loopback:
                return listen_on(host)
    return listen_on("127.0.0.1")


def connect(server: Peer) -> Link:
    host, port, key = server.address.split()
    try:
        return Link(socket.create_connection((host, int(port)), GREETING_SECONDS), bytes.fromhex(key), serving=False)
    except OSError as error:
        sys.exit(f"cannot reach {server.role} {server.rank} on {server.host}, at {host} port {port} ({error}): "
                 "set TRAIN_ADDRESS there to an address that the workers can reach")


def admit(listener: socket.socket, key: bytes, workers: int) -> list[Link]:
    """Waits for the job's workers, and then stops listening. A stranger, even a silent one, holds up nobody."""
    admitted: queue.Queue[Link] = queue.Queue()

    def greet(connection: socket.socket) -> None:
        try:
            admitted.put(Link(connection, key, serving=True))
        except OSError:
            connection.close()

    def accept() -> None:
        while listener.fileno() >= 0:
            try:
                threading.Thread(target=greet, args=(listener.accept()[0],), daemon=True).start()
            except (OSError, RuntimeError):  # Closed, or out of descriptors or threads for now.
                time.sleep(0.1)

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        links = [admitted.get() for _ in range(workers)]
        listener.shutdown(socket.SHUT_RDWR)
    return links


def receive_all(links: list[Link]) -> list[Any]:
    return sorted((link.receive() for link in links), key=lambda message: int(message["rank"]))


def serve(listener: socket.socket, key: bytes, workers: int, rate: float) -> str:
    """Applies the workers' gradients, a step at a time, until worker 0 says that it was the last."""
    links = admit(listener, key, workers)
    start = receive_all(links)[0]["model"]
    for link in links:
        link.send(model=start)
    weights = start["weights"]
    order = GO_ON
    while order == GO_ON:
        pushes = receive_all(links)
        weights = [weight - rate * sum(push["gradient"][i] for push in pushes) for i, weight in enumerate(weights)]
        order = pushes[0]["order"]
        for link in links:
            link.send(weights=weights, loss=sum(push["loss"] for push in pushes), order=order)
    return order


def starting_model(trainer: Trainer, links: dict[Link, slice], saved: Path, features: int) -> Model:
    """Worker 0's, which alone reads the checkpoint. The others get it through the servers."""
    model = Model([0.0] * features)
    if trainer.rank == 0 and trainer.resume and saved.exists():
        model = Model(**json.loads(saved.read_text()))
    weights = list(model.weights)
    for link, part in links.items():
        link.send(rank=trainer.rank, model={**asdict(model), "weights": weights[part]})
    for link, part in links.items():
        model = Model(**link.receive()["model"])
        weights[part] = model.weights
    model.weights = weights
    return model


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
    leads = trainer.rank == 0 and not trainer.probe
    steps_per_epoch = math.ceil(trainer.steps_per_epoch or 20)
    links = {connect(server): slice(index, None, len(servers)) for index, server in enumerate(servers)}
    model = starting_model(trainer, links, saved, options.features)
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
    parser.add_argument("--address", default=os.environ.get("TRAIN_ADDRESS"),
                        help="where a server listens if the job spans machines; by default $TRAIN_ADDRESS, else the "
                             "address that SSH came to, else that of the default route")
    options = parser.parse_args()

    with Trainer() as trainer:
        address, duty = "", None
        if trainer.role == "server" or (trainer.servers == 0 and trainer.rank == 0):
            listener, key = listen(trainer.machines, options.address), secrets.token_bytes(DIGEST_SIZE)
            host, port = listener.getsockname()[:2]
            address = f"{host} {port} {key.hex()}"
            if trainer.machines > 1:
                print(f"listening on {host} port {port}", flush=True)
            duty = functools.partial(serve, listener, key, trainer.workers, options.rate)
        peers = trainer.register(address)
        if duty and trainer.role == "server":
            order = duty()
        else:
            inner = threading.Thread(target=duty, daemon=True)
            inner.start()
            order = work(trainer, [peer for peer in peers if peer.address], options)
            inner.join()
        if order == STOP:
            trainer.exit_checkpointed()


if __name__ == "__main__":
    main()
