"""What a task will write, as data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from ..._services import WRITES_PER_SECOND
from ..errors import KnownError
from ..trees import Json, Options, Request
from .references import Address

MOST_NAMES = 5


@dataclass(frozen=True)
class Effect:
    """What a step does besides its purpose. The plan's words and the gate's refusals both come from this."""

    # Our own fixed words, such as "ends running jobs". They are shown under no_log too.
    kind: str
    count: int | None = None
    names: Sequence[str] = ()

    def in_words(self, most_names: int | None = MOST_NAMES) -> str:
        shown = self.names[:most_names]
        if not shown:
            return self.kind if self.count is None else f"{self.kind} ({self.count})"
        more = max(self.count or 0, len(self.names)) - len(shown)
        return f"{self.kind} ({', '.join(shown)}{f' and {more} more' if more else ''})"


class Disruption(Effect):
    """The task plainly asks for it, so it is shown and done."""


@dataclass(frozen=True)
class Harm(Disruption):
    """The task would only cause it, so it needs allow_disruption."""

    # The gentle way on, such as "Give drain: true to let them finish".
    way_out: str = field(default="", kw_only=True)


class Leftover(Effect):
    """What the step leaves behind."""


E = TypeVar("E", bound=Effect)


def summed(effects: Iterable[Effect], of_type: type[E]) -> list[E]:
    """One effect of each kind, with the counts and names of all the steps that have it."""
    by_kind: dict[str, E] = {}
    for effect in effects:
        if not isinstance(effect, of_type):
            continue
        if earlier := by_kind.get(effect.kind):
            counts = [count for count in (earlier.count, effect.count) if count is not None]
            names = list(dict.fromkeys([*earlier.names, *effect.names]))
            effect = replace(earlier, count=sum(counts) if counts else None, names=names)
        by_kind[effect.kind] = effect
    return list(by_kind.values())


@dataclass(frozen=True)
class Desired:
    """All that a planner knows of the task."""

    options: Options
    # Empty with `state: absent`.
    request: Request
    # What `look_up` found that has no place in the request.
    facts: Json = field(default_factory=dict)

    @property
    def absent(self) -> bool:
        return self.options.get("state") == "absent"


@dataclass(frozen=True)
class Policy:
    """What a failure of a call may mean, and how the call can be repeated. recovery.py acts on it."""

    # Errors that mean "not yet".
    retry_on: Sequence[KnownError] = ()
    # Errors that mean the step is no longer needed.
    skip_on: Sequence[KnownError] = ()
    # AWS has no token for it and a repeat would write twice, so an unanswered call is checked before it is resent.
    once: bool = False
    # An action, which is planned on every run and leaves no mark that a read could find.
    every_run: bool = False
    # What comes next depends on how it turns out, so the rest is planned again after it.
    plan_again: bool = False
    # How often AWS lets an account make the call, once its burst is used up.
    per_second: float = WRITES_PER_SECOND


def retrying(*errors: KnownError) -> Policy:
    return Policy(retry_on=errors)


@dataclass(frozen=True)
class Step:
    """One write call. Two steps are equal if they send the same request."""

    action: str
    params: Json
    # The options that caused it.
    options: Sequence[str] = field(default=(), compare=False)
    policy: Policy = field(default=Policy(), compare=False)
    # What it does besides its purpose, such as starting a deployment. That a deletion deletes goes without saying.
    effects: Sequence[Effect] = field(default=(), compare=False)
    # Makes a write that is no AWS call, such as to a file, from `params`. It raises Failure if it wrote nothing.
    perform: Callable[[Json], None] | None = field(default=None, compare=False)
    # What it writes to, where that is not the task's own resource.
    target: Address | None = field(default=None, compare=False)
    # The members of `params` that follow from the time of the run, which an approved plan cannot fix.
    from_clock: Sequence[str] = field(default=(), compare=False)


@dataclass(frozen=True)
class Plan:
    steps: Sequence[Step] = ()
    # The two sides of the diff, in option names.
    before: Json = field(default_factory=dict)
    after: Json = field(default_factory=dict)
    # The values that it writes, by their dotted paths in the create request. Predictions are made from them.
    sets: Json = field(default_factory=dict)
    warnings: Sequence[str] = ()
    kind: Literal["create", "update", "delete", "run"] = "update"

    def __add__(self, other: Plan) -> Plan:
        return Plan(
            [*self.steps, *other.steps],
            self.before | other.before,
            self.after | other.after,
            self.sets | other.sets,
            [*self.warnings, *other.warnings],
            other.kind if self.kind == "update" else self.kind,
        )
