"""What a resource supplies to the loop, in the order in which it runs. docs/architecture.md has the table.

No method assigns to `self`. What one finds out reaches the next through its return value and `State`.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from ..aws.arns import account_of, check_region, is_arn, name_of
from ..aws.reader import Reader
from ..compare.diff import option_value
from ..compare.fields import Table
from ..compare.plan import Desired, Effect, Plan, Step
from ..compare.references import Address
from ..errors import AwsError, Failure
from ..kinds.kind import Kind, Lifecycle
from ..trees import Json, Live, Options, Request, Result, pick, without_paths
from .task import Task

T = TypeVar("T")


class Write(NamedTuple):
    step: Step
    reply: Json


class Refusal(NamedTuple):
    step: Step
    error: AwsError


@dataclass(frozen=True)
class State:
    """What a run knows so far. The engine keeps it, and hands it to the resource's methods."""

    # What `look_up` returned. Until it has run, the task's own request.
    desired: Desired
    # The first read and the last one. None where the resource is missing or deleted.
    before: Live | None = None
    current: Live | None = None
    # What the last read found of a deleted resource that AWS still shows.
    lingering: Live | None = None
    # What `check` has returned, the newest last.
    findings: Json = field(default_factory=dict)
    writes: Sequence[Write] = ()
    # Each call that failed, also one that was then resent.
    refusals: Sequence[Refusal] = ()
    # What `watch` and `follow` have returned. Only these remember anything between two polls.
    watchers: Sequence[object] = ()
    # Whether the last wait has begun.
    settling: bool = False
    # For `result`: the steps done, or in check mode the steps planned.
    steps: Sequence[Step] = ()
    # For `result`: `current` is a prediction.
    predicted: bool = False

    def reply_to(self, action: str) -> Json | None:
        return next((write.reply for write in reversed(self.writes) if write.step.action == action), None)

    def watcher(self, of_type: type[T]) -> T | None:
        """The newest of that type."""
        return next((watcher for watcher in reversed(self.watchers) if isinstance(watcher, of_type)), None)


if TYPE_CHECKING:
    from ..kinds.draft import Draft


class Resource(Task):
    """A module that writes. If it keeps a resource it is a `Kept`, and otherwise an action."""

    TABLE: ClassVar[Table]
    LIFECYCLE: ClassVar[Lifecycle] = Lifecycle()
    HAS_CREATE_ONLY: ClassVar[bool] = False
    # Dotted paths inside lists and free-form options that `create_only` may name too.
    CREATE_ONLY_MEMBERS: ClassVar[Sequence[str]] = ()

    @property
    def absent(self) -> bool:
        return self.options.get("state") == "absent"

    def query(self) -> Result | None:
        """None, except in a state that writes nothing, such as `list`."""
        return None

    def request(self) -> Request:
        """The options in the shape of the create request. Makes no call, so bad input fails first."""
        return self.TABLE.request(self.options)

    @abstractmethod
    def read(self, state: State) -> Live | None:
        """The resource as AWS describes it, or None if it or its parent is missing."""

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        """The options for a resource that exists, changed so that those of `create_only` stay as they are."""
        return without_paths(self.options, *paths)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        """The request with the names in it looked up, and whatever else the planner must know."""
        return Desired(self.options, request)

    @staticmethod
    @abstractmethod
    def plan(desired: Desired, current: Live | None) -> Plan:
        """A plain function, with no client and no clock. It is called again after each write."""

    def check(self, plan: Plan, state: State) -> Json | None:
        """Checks that need calls of their own, for each plan that has steps. What it returns joins `findings`."""
        return None

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        """What a step would disrupt or leave behind, where it takes a read to know."""
        return ()

    def timeout(self, plan: Plan, state: State) -> float:
        """Seconds from the task's start, where the task sets no limit. A later plan can only raise it."""
        return self.TIMEOUT

    def steps_before(self) -> Sequence[Step]:
        """Steps that clear the way for a plan. The resource is read and planned again after them."""
        return []

    @abstractmethod
    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        """Complete `after`, the state with the plan laid over it, and record it for the later tasks of a preview."""

    def watch(self, state: State) -> object | None:
        """A watcher for what the waits must remember even if nothing is written. Runs once, before any write."""
        return None

    def waits(self, state: State) -> bool:
        """Whether the task ends with the last wait."""
        return self.options.get("wait", False)

    def busy(self, state: State) -> str | None:
        """What must end before the next write, in a few words, or None."""
        current = state.current
        return self.LIFECYCLE.status(current) if current and self.LIFECYCLE.in_transition(current) else None

    def recover(self, error: AwsError, step: Step, state: State) -> Json | None:
        """After each failed call. Returns a reply if the write landed after all. Raising ends the retries."""
        return None

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        """A watcher for the work that a write started. One that is callable is a probe, and is polled to its end."""
        return None

    def progress(self, state: State) -> str | None:
        """What the last wait is still waiting for, or None. Raises if the wait is in vain."""
        return self.LIFECYCLE.progress(state.current, self.absent)

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        """Add to the failure that ends the task. `step` is the one that AWS refused, if that was the end."""

    @abstractmethod
    def result(self, state: State) -> Result:
        """The module's own return values. Also called after a failure."""


class Kept(Resource):
    """A module that keeps one resource of a kind. It can be an item of a stack."""

    KIND: ClassVar[Kind]
    CONVERGES = True
    HAS_CREATE_ONLY = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if kind := vars(cls).get("KIND"):
            cls.NOUN, cls.TABLE, cls.LIFECYCLE = kind.noun, kind.table, kind.lifecycle

    @property
    def name(self) -> str:
        return name_of(self.options.get(self.KIND.named_by[-1], ""))

    @property
    def parent(self) -> str:
        return name_of(self.options.get(self.KIND.named_by[0], "")) if self.KIND.parent else ""

    @property
    def address(self) -> Address:
        return self.KIND.address(self.name, self.parent)

    @property
    def label(self) -> str:
        return self.KIND.label(self.name, self.parent if self.KIND.parent else "")

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        """The options of a task that deletes this one. `forced` adds what deleting its contents with it takes."""
        values = cls.TABLE.values(cls.TABLE.view(live))
        options = {field.option: option_value(field, value) for field, value in values}
        return (
            pick(options, *cls.KIND.named_by)
            | ({cls.KIND.named_by[0]: parent} if cls.KIND.parent else {})
            | {"state": "absent"}
        )

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        """The described ones as an export should see them: with the parts that take further reads, for example."""
        return found

    @classmethod
    def exported(cls, draft: Draft) -> None:
        """Correct the task that an export has derived from the table."""

    @classmethod
    def used_by(cls, live: Live, parent: str) -> Iterator[Address]:
        """What a described one depends on, besides its parent."""
        return cls.TABLE.references(cls.TABLE.view(live), parent)

    def uses(self) -> Iterator[Address]:
        """What the task's options name, besides the parent. Makes no call."""
        return self.TABLE.references(self.request(), self.parent)

    def supersedes(self) -> Iterable[Address]:
        """What the task replaces, and so deletes."""
        return ()

    def read(self, state: State) -> Live | None:
        return self.read_as(self.KIND)

    def read_as(self, kind: Kind) -> Live | None:
        """The task's resource. `kind` may be a copy of its own that describes less, to spare calls."""
        _kind, name, parent = self.address
        arns = {option: value for option in self.KIND.named_by if is_arn(value := str(self.options.get(option)))}
        for option, arn in arns.items():
            check_region(arn, self.aws.region, option)
        current = kind.find(self.aws, name, parent)
        # The calls take names, so a namesake must not stand in for the resource of another account.
        for option, arn in arns.items():
            if account_of(arn) != (own := self.aws.identity().account):
                raise Failure(f"{option} is {arn}, but these credentials reach account {own}.")
        return current

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        _kind, name, parent = self.address
        if after is not None and self.TABLE.arn not in after:
            after = after | {self.TABLE.arn: self.KIND.new_arn(self.aws, name, parent)}
        return self.KIND.record(self.aws, name, parent, after, is_new=plan.kind == "create")
