"""Runs a stack's items side by side, each as the task that it would be by itself. Nothing here calls AWS."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from queue import SimpleQueue
from threading import Event, Lock, Semaphore, Thread
from typing import Generic, TypeVar

from .._core.engine.execute import ACCOUNT_OPTIONS, execute
from .._core.engine.task import Context, Task
from .._core.names import fold
from .._core.trees import Json, pick, without
from .items import Item, Results
from .marks import mark_for

Order = Mapping[Item, Sequence[Item]]
T = TypeVar("T", bound=Hashable)
# Each has a thread, and polls every 10 seconds while it waits. That is all the reads that ECS allows an account.
MOST_UNDER_WAY = 200


class Schedule(Generic[T]):
    """Runs work side by side, each piece after those that it depends on."""

    def __init__(self, context: Context, concurrency: int) -> None:
        self._slots = Semaphore(concurrency)
        self._threads = Semaphore(MOST_UNDER_WAY)
        self._abandoned = Event()
        self._lanes: dict[Hashable, Lock] = defaultdict(Lock)

        def sleep(seconds: float) -> None:
            with self._without_slot():
                context.clock.sleep(seconds)

        self._context = replace(
            context,
            clock=replace(context.clock, sleep=sleep),
            may_write=lambda: not self._abandoned.is_set() and context.may_write(),
        )

    def run(
        self,
        after: Mapping[T, Collection[T]],
        work: Callable[[T, Context], bool],
        lane_of: Callable[[T], Hashable | None],
    ) -> None:
        """`work` says whether it succeeded. What depends on a failure is not started. A lane runs one at a time."""
        sorter = TopologicalSorter(after)
        sorter.prepare()
        ended: SimpleQueue[tuple[T, bool]] = SimpleQueue()
        ready: list[T] = []
        failed: set[T] = set()

        def attempt(piece: T, lane: Lock) -> None:
            succeeded = False
            try:
                if not lane.acquire(blocking=False):
                    with self._without_slot():
                        lane.acquire()
                succeeded = work(piece, self._context)
            finally:
                lane.release()
                ended.put((piece, succeeded))
                self._slots.release()
                self._threads.release()

        try:
            while sorter.is_active():
                # What has just become ready goes first, so that a long wait starts as early as it can.
                ready += reversed(sorter.get_ready())
                if ready and ended.empty():
                    piece = ready.pop()
                    if failed.isdisjoint(after[piece]):
                        self._threads.acquire()
                        self._slots.acquire()
                        lane = Lock() if (name := lane_of(piece)) is None else self._lanes[name]
                        Thread(target=copy_context().run, args=(attempt, piece, lane), daemon=True).start()
                    else:
                        ended.put((piece, False))
                    continue
                piece, succeeded = ended.get()
                failed.update([] if succeeded else [piece])
                sorter.done(piece)
        except BaseException:
            # Such as Ansible's timeout keyword. The threads live on, and must write no more.
            self._abandoned.set()
            raise

    @contextmanager
    def _without_slot(self) -> Iterator[None]:
        self._slots.release()
        try:
            yield
        finally:
            self._slots.acquire()


@dataclass(frozen=True)
class Runs:
    task: Task
    stack: str
    # The real results as they come in, for a run that is cut short.
    so_far: Results = field(default_factory=dict)

    def preview(self, order: Order, context: Context) -> Results:
        return self._each(order, context, lambda _item, own: own, False)

    def apply(self, order: Order, context: Context, unaffected: Collection[Item], must_wait: bool = False) -> Results:
        """An item that neither changes nor follows a change starts from what the preview read."""

        def fitted(item: Item, own: Context) -> Context:
            def may_write() -> bool:
                if allowed := own.may_write():
                    self.so_far[item] = _cut_short(item)
                return allowed

            return replace(own, may_write=may_write, snapshot=own.snapshot if item in unaffected else None)

        return self._each(order, context, fitted, must_wait)

    def _each(
        self, order: Order, context: Context, fitted: Callable[[Item, Context], Context], must_wait: bool
    ) -> Results:
        results: Results = {}
        awaited = {earlier for after in order.values() for earlier in after}

        def run(item: Item, shared: Context) -> bool:
            mark = mark_for(self.stack, item.address) if item.kind else ""
            arguments = item.arguments | item.late(results)
            # AWS deletes nothing that is still in use.
            waits = must_wait or (item in awaited and arguments.get("state") == "absent")
            arguments = self._arguments(item, arguments, waits)
            result = execute(item.task_class, arguments, replace(fitted(item, shared), mark=mark))
            results[item] = without(result, "invocation")
            if not context.check_mode:
                self.so_far[item] = results[item]
            return not result.get("failed")

        Schedule[Item](context, self.task.options["concurrency"]).run(order, run, _lane_of)
        return results

    def _arguments(self, item: Item, arguments: Json, waits: bool) -> Json:
        options = self.task.options
        handed_down = pick(options, "wait", "wait_timeout")
        if waits:
            handed_down["wait"] = True
        handed_down = pick(handed_down, *item.task_class.OPTIONS)
        handed_down |= pick(options, *ACCOUNT_OPTIONS, "allow_disruption", "show_hidden_values")
        own = {fold(key) for key, value in arguments.items() if value is not None}
        return arguments | {name: value for name, value in handed_down.items() if fold(name) not in own}


def unaffected_by(order: Order, previews: Results) -> set[Item]:
    """The items that would not change, and use none that would."""
    affected: set[Item] = set()
    for item, after in order.items():
        if previews[item]["changed"] or not affected.isdisjoint(after):
            affected.add(item)
    return set(order) - affected


def _cut_short(item: Item) -> Json:
    return {"changed": True, "failed": True, "plan": [], "msg": f"{item.label}: it had begun to write."}


def _lane_of(item: Item) -> tuple[str, str] | None:
    return (item.address.kind, item.address.parent) if item.kind and item.kind.one_at_a_time else None
