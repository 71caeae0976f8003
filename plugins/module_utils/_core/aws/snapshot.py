"""What the items of a stack have read before its first write, so that each thing is asked for once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from threading import Lock
from typing import Any, TypeVar

from ..trees import Json, pick

T = TypeVar("T")


class Snapshot:
    def __init__(self) -> None:
        self._answers: dict[Hashable, Future[Any]] = {}
        self._lock = Lock()
        # The calls whose replies it holds.
        self.actions: set[str] = set()

    def answer(self, key: Hashable, fetch: Callable[[], T]) -> T:
        """Threads that ask at the same time wait for one fetch. A failure is not kept."""
        mine: Future[T] = Future()
        with self._lock:
            future = self._answers.setdefault(key, mine)
        if future is not mine:
            return fetch() if future.exception() else _copied(future.result())
        try:
            answer = fetch()
        except BaseException as error:
            del self._answers[key]
            mine.set_exception(error)
            raise
        mine.set_result(_copied(answer))
        return answer

    def peek(self, key: Hashable, names: Sequence[str]) -> Json | None:
        """These members of the answer if it has arrived, and otherwise None."""
        future = self._answers.get(key)
        return _copied(pick(future.result(), *names)) if future and future.done() and not future.exception() else None


def _copied(value: Any) -> Any:
    """deepcopy would also rebuild each time and its zone, which takes a third of an unchanged item's preview."""
    if isinstance(value, dict):
        return type(value)({key: _copied(item) for key, item in value.items()})
    return [_copied(item) for item in value] if isinstance(value, list) else value
