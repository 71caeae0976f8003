"""Keeps many calls within AWS's rate limit, where back-off alone would stall them for seconds at random."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from threading import Lock

from ..._services import READS_PER_SECOND
from .client import is_write


class Pacer:
    """Lets calls go at once until AWS throttles one, and spaces those of its bucket from then on."""

    def __init__(self, now: Callable[[], float] = time.monotonic, sleep: Callable[[float], None] = time.sleep) -> None:
        self._now, self._sleep = now, sleep
        # Of each bucket that has been throttled.
        self._next_turn: dict[str, float] = {}
        self._lock = Lock()

    def on_throttle(self, action: str, per_second: float = READS_PER_SECOND) -> None:
        # The bucket is empty now. botocore's next try takes the first turn at which it has a token again.
        self._next_turn.setdefault(_bucket(action), self._now() + 1 / per_second)
        self.await_turn(action, per_second)

    def await_turn(self, action: str, per_second: float = READS_PER_SECOND) -> None:
        if self._next_turn and (bucket := _bucket(action)) in self._next_turn:
            with self._lock:
                now = self._now()
                turn = max(now, self._next_turn[bucket])
                self._next_turn[bucket] = turn + 1 / per_second
            self._sleep(turn - now)


def _bucket(action: str) -> str:
    """AWS groups calls by what they read or write, so ListServices and DescribeServices share a limit."""
    subject = re.sub(r":[A-Z][a-z]+([A-Z][a-z]+?)s?([A-Z].*)?$", r":\1", action)
    return f"{subject} {'write' if is_write(action) else 'read'}"
