"""Ansible's `timeout` keyword, enforced inside the task so that its result can say what was written."""

from __future__ import annotations

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from ..errors import Failure

# A timer of zero seconds would never fire.
_SOONEST = 0.001


class TimeIsUp(Failure):
    """No time is left, not even for the reads that would explain a failure."""


class Interruption(BaseException):
    """Not an Exception, which botocore would take for a failed attempt, and retry."""

    def __init__(self) -> None:
        super().__init__()
        # For a task that keeps no ledger, to say what it has written. They become keys of its result.
        self.details: dict[str, object] = {}


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Interrupts the block, even in the middle of a call. Afterwards Ansible's own alarm runs on."""
    if seconds is None:
        yield
        return

    def interrupt(*_signal: object) -> NoReturn:
        raise Interruption

    started = time.monotonic()
    outer_seconds, _interval = signal.getitimer(signal.ITIMER_REAL)
    outer_handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(seconds, _SOONEST))
        yield
    except Interruption as interruption:
        raise TimeIsUp(
            "the task's timeout ran out. Raise it, or run the task again.", timedout=True, **interruption.details
        ) from None
    finally:
        remaining = max(outer_seconds - (time.monotonic() - started), _SOONEST)
        signal.setitimer(signal.ITIMER_REAL, remaining if outer_seconds else 0)
        signal.signal(signal.SIGALRM, outer_handler)
