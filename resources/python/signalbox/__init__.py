"""Run Python calls on this computer, SSH hosts or Slurm, through the interface of concurrent.futures."""

from . import _joblib_hook
from ._executor import Executor, ExecutorView
from ._future import Future
from .errors import BrokenRun, CallCancelled, CallError, Error, RemoteError, RemoteTraceback

__all__ = [
    "BrokenRun",
    "CallCancelled",
    "CallError",
    "Error",
    "Executor",
    "ExecutorView",
    "Future",
    "RemoteError",
    "RemoteTraceback",
]

_joblib_hook.install()
