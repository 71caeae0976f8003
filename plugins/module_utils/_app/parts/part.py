"""What the application's private kinds share. Each has a few settings, and takes over nothing that it did not make.

A live one is reduced to its `name`, `mark`, `arn` and `settings`, and whatever else its steps and users need.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from ..._core.aws.reader import Reader
from ..._core.compare.fields import Table
from ..._core.compare.plan import Desired, Plan, Step
from ..._core.compare.tags import STACK_TAG
from ..._core.engine.resource import Kept, State
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import Fact
from ..._core.input.options import STATE
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, Result, pick, without
from ..names import stack_of

# (aws, application, names) finds at least those of the names, or with None all that the application may own.
Find = Callable[[Reader, str, Collection[str] | None], Iterable[Live]]
START_OVER = "To do that, remove the application with state: absent first."
# How long a deletion may wait for AWS to let go, as of the network interfaces of stopped tasks.
RELEASE_SECONDS = 900


def part_kind(
    kind_id: str,
    noun: str,
    find: Find,
    *permissions: Mapping[str, Fact],
    races: Sequence[str] = (),
    in_turn: bool = False,
) -> Kind:
    """The application's name stands where other kinds have a parent."""
    return Kind(
        id=kind_id,
        noun=noun,
        table=Table(""),
        named_by=("app", "name"),
        name="name",
        describe=lambda aws, names, app: [live for live in find(aws, app, names) if live["name"] in names],
        listing=lambda aws, app: find(aws, app, None),
        lifecycle=Lifecycle(races=[KnownError(code) for code in races]),
        permissions=permissions,
        mark=lambda live: live["mark"],
        one_at_a_time=in_turn,
    )


def mark_in(tags: Iterable[Json] | None) -> str:
    return next((tag.get("Value", "") for tag in tags or () if tag.get("Key") == STACK_TAG), "")


def mark_tags(desired: Desired) -> list[Json]:
    return [{"Key": STACK_TAG, "Value": desired.options[STACK_TAG]}]


def is_marked_by(app: str, mark: str) -> bool:
    return mark.partition("/")[2].rpartition("/")[0] == stack_of(app)


class Part(Kept):
    OPTIONS = {"app": str, "name": str, "state": STATE, "settings": dict, "wait": bool, "wait_timeout": int}
    HAS_CREATE_ONLY = False
    TIMEOUT = 1200
    # The service and the resource in the ARN of a new one.
    ARN: ClassVar[tuple[str, str]]
    # Other members of a live one that only AWS can choose.
    CHOSEN_BY_AWS: ClassVar[Json] = {}
    # The settings that the create call cannot take, and those that nothing can change.
    SET_AFTERWARDS: ClassVar[Sequence[str]] = ()
    FIXED: ClassVar[Sequence[str]] = ()
    # What to do about one that exists and is not the application's.
    WAY_OUT: ClassVar[str] = "Remove it, or give the application another name."

    @staticmethod
    @abstractmethod
    def creation(name: str, desired: Desired) -> Step:
        """`desired.request` has the settings."""

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        return iter(())

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        return iter(())

    @property
    def parent(self) -> str:
        return self.options["app"]

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        return {"app": parent, "name": live["name"], "state": "absent"}

    def request(self) -> Request:
        return Request(self.options.get("settings", {}))

    def look_up(self, request: Request, current: Live | None) -> Desired:
        return Desired(self.options, request, {"region": self.aws.region})

    @classmethod
    def plan(cls, desired: Desired, current: Live | None) -> Plan:
        if current and current["mark"] not in (None, desired.options[STACK_TAG]):
            raise Failure(f"it exists, and this application did not make it. {cls.WAY_OUT}")
        if desired.absent:
            steps = [replace(step, options=["state"]) for step in cls.deletion(current)] if current else []
            return Plan(steps, current["settings"], kind="delete") if current else Plan()
        return cls._plan_changes(desired, current) if current else cls._plan_creation(desired)

    @classmethod
    def _plan_creation(cls, desired: Desired) -> Plan:
        name, wanted = desired.options["name"], desired.request
        at_once = without(wanted, *cls.SET_AFTERWARDS)
        step = cls.creation(name, desired)
        # The later steps need what AWS chooses, so they are planned again once it has.
        step = replace(step, options=list(at_once), policy=replace(step.policy, plan_again=True))
        new = Live(cls.CHOSEN_BY_AWS, name=name, arn=PLACEHOLDER, settings=at_once)
        return Plan([step, *cls._plan_changes(desired, new).steps], {}, wanted, kind="create")

    @classmethod
    def _plan_changes(cls, desired: Desired, current: Live) -> Plan:
        wanted, live = desired.request, current["settings"]
        differing = [name for name in wanted if (wanted[name] or None) != (live.get(name) or None)]
        for name in (name for name in differing if name in cls.FIXED):
            raise Failure(f"its {name} is {live.get(name)}, and AWS cannot change that to {wanted[name]}. {START_OVER}")
        if not differing:
            return Plan()
        steps = list(cls.changes(current, desired, differing))
        return Plan(steps, {name: live[name] for name in differing if live.get(name)}, pick(wanted, *differing))

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None and plan.kind == "create":
            arn = self.aws.arn(self.ARN[0], self.ARN[1].format(name=self.name, id=PLACEHOLDER))
            after = Live(self.CHOSEN_BY_AWS, name=self.name, arn=arn, mark=self.options[STACK_TAG])
        after = after and after | {"settings": after.get("settings", {}) | state.desired.request}
        return self.KIND.record(self.aws, self.name, self.parent, after)

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        return (lambda: None if self.read(state) else "not visible yet") if step.policy.plan_again else None

    def waits(self, state: State) -> bool:
        """Other items need what AWS chose for it, or need it gone."""
        return True

    def result(self, state: State) -> Result:
        return Result(pick(state.current or {}, "arn", *self.CHOSEN_BY_AWS))
