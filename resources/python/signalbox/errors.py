"""The exceptions that Signalbox itself raises. What a call raises keeps its own type."""

import concurrent.futures


class Error(Exception):
    """Signalbox could not do what was asked."""


class BrokenRun(Error, concurrent.futures.BrokenExecutor):
    """The run has ended under the executor, which takes no more calls."""


class CallError(Error):
    """The call neither returned nor raised: it was refused, ran out of time or was lost, or its worker died."""


class CallCancelled(CallError, concurrent.futures.CancelledError):
    """The call was cancelled other than by Future.cancel(), so it may have run in part."""


class RemoteError(Error):
    """Stands for an exception of a call that cannot be rebuilt in this process."""


class RemoteTraceback(Exception):
    """The cause of each exception that a call raises. Its text is the worker's traceback."""

    def __str__(self) -> str:
        return f'\n"""\n{self.args[0]}"""'
