"""The `signalbox serve` process behind an executor, and connections to its control socket."""

from __future__ import annotations

import collections
import json
import logging
import os
import shutil
import signal
import socket
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .errors import Error

Message = dict[str, Any]

#: The socket drops a client that sends a longer line.
LONGEST_REQUEST = 256 << 20

_log = logging.getLogger("signalbox")


class Refusal(Error):
    """The run answered a request with an error."""


def _find_program() -> str:
    given = os.environ.get("SIGNALBOX")
    program = shutil.which(given or "signalbox")
    if program is None:
        raise Error(f"$SIGNALBOX is {given!r}, which is not a program." if given else
                    "The program signalbox is not on the PATH. Install it, or name it in $SIGNALBOX.")
    return program


class Console:
    """A running `signalbox serve`. It stops its run when its standard input ends, and so when this process dies."""

    def __init__(self, options: Sequence[str]) -> None:
        # In a session of its own, it does not get a Ctrl-C that this process may choose to survive.
        self._process = subprocess.Popen([_find_program(), "serve", *options], stdin=subprocess.PIPE,
                                         stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
        self._error_lines: collections.deque[str] = collections.deque(maxlen=50)
        self._logger = threading.Thread(target=self._log_messages, name="signalbox-log", daemon=True)
        try:
            self._logger.start()
            address = self._read_address()
        except BaseException:
            self._process.terminate()
            self.wait()
            raise
        self.session = Path(address["session"])
        self.socket = Path(address["socket"])
        self.cpus: int | None = address["cpus"]

    def _read_address(self) -> Message:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            line = output.readline()
        if not line:
            raise Error(self.wait() or "signalbox ended before its run began.")
        address: Message = json.loads(line)
        return address

    def _log_messages(self) -> None:
        """Pass on its warnings. An error is its last message, and is kept for an exception."""
        assert self._process.stderr is not None
        with self._process.stderr as messages:
            for raw in messages:
                line = raw.decode(errors="replace").rstrip()
                if self._error_lines or line.startswith("error: "):
                    self._error_lines.append(line.removeprefix("error: "))
                else:
                    _log.warning("signalbox: %s", line)

    def stop(self) -> None:
        """Have it cancel whatever is unfinished, and end."""
        assert self._process.stdin is not None
        self._process.stdin.close()

    def wait(self) -> str:
        """Stop it if it has not ended, and wait until it has. Return what went wrong, if anything did."""
        self.stop()
        status = self._process.wait()
        if self._logger.is_alive():
            self._logger.join(timeout=5)
        if status < 0:
            return f"signalbox was killed ({signal.strsignal(-status)})."
        return "\n".join(self._error_lines) or (f"signalbox ended with status {status}." if status else "")


class Connection:
    """A connection to a control socket, for one thread. Once the console has gone, its methods raise OSError."""

    def __init__(self, path: Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._reader = self._socket.makefile("rb")
        try:
            # A socket's address holds only 107 bytes, so its folder is named by a descriptor.
            folder = os.open(path.parent, os.O_PATH)
            try:
                self._socket.connect(f"/proc/self/fd/{folder}/{path.name}")
            finally:
                os.close(folder)
        except OSError:
            self.close()
            raise

    def ask(self, op: str, **fields: object) -> Message:
        line = json.dumps({"version": 1, "op": op, **fields}).encode() + b"\n"
        if len(line) >= LONGEST_REQUEST:
            raise Refusal(f"it takes {len(line) >> 20} MiB to send, and the limit is {LONGEST_REQUEST >> 20} MiB. "
                          "Pass large data in a file.")
        self._socket.sendall(line, socket.MSG_NOSIGNAL)
        answer = self.read_message()
        if not answer["ok"]:
            error = answer["error"]
            raise Refusal(f"{error['cause']}. {error['remedy']}" if error.get("remedy") else error["cause"])
        return answer

    def read_message(self) -> Message:
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionResetError
        message: Message = json.loads(line)
        return message

    def read_bytes(self, count: int) -> bytes:
        data = self._reader.read(count)
        if len(data) < count:
            raise ConnectionResetError
        return data

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
