"""What the end of a task means for its future."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, TextIO

from . import _pickling
from ._console import Message
from ._future import Future
from .errors import CallCancelled, CallError, RemoteError, RemoteTraceback


def _replay(path: str | None, stream: TextIO | None) -> None:
    """Print here what the call printed there."""
    if path is None or stream is None:
        return
    encoding = getattr(stream, "encoding", None) or "utf-8"
    # A call that printed nothing has no file, and a closed stream is no reason to withhold its value.
    with contextlib.suppress(OSError, ValueError), open(path, encoding="utf-8", errors="replace", newline="") as file:
        while text := file.read(1 << 16):
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()


def _exception_of(result: Message, pickle: bytes) -> BaseException:
    error: BaseException = RemoteError(f"{result['type']}: {result['text']}")
    with contextlib.suppress(Exception):
        if isinstance(loaded := _pickling.load(pickle), BaseException):
            error = loaded
    # Not by assignment, which a frozen dataclass refuses.
    BaseException.__setattr__(error, "__cause__", RemoteTraceback(result["traceback"]))
    return error


def deliver(future: Future[Any], end: Message, pickle: bytes) -> None:
    """Complete the future from the stream's `ended` event, and the pickle that came with it."""
    _replay(end["stdout_file"], sys.stdout)
    _replay(end["stderr_file"], sys.stderr)
    result = end.get("result")
    if end["state"] == "completed" and result is not None:
        try:
            value = _pickling.load(pickle)
        except Exception as error:
            future._fail(error)
        else:
            future.set_result(value)
    elif end["state"] == "completed":
        future._fail(CallError(f"Task {end['id']} completed, but its value is missing from the session's folder."))
    elif end["state"] == "failed" and result is not None and result["raised"]:
        future._fail(_exception_of(result, pickle))
    else:
        kind = CallCancelled if end["state"] == "cancelled" else CallError
        where = f" on {end['endpoint']}" if end["endpoint"] else ""
        future._fail(kind(f"Task {end['id']} ended as {end['state']}{where}. {end['reason']}"))
