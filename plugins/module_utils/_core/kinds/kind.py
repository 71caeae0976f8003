"""What a kind of resource is, declared once. Look-ups, predictions, export, cascade, stacks and IAM all use this."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

from ..aws.arns import check_region, name_of
from ..aws.model import has_operation
from ..aws.reader import OVERLAPPING_READS, Reader
from ..compare.fields import Table
from ..compare.references import Address
from ..compare.tags import STACK_TAG, tags_of
from ..errors import Failure, KnownError
from ..iam.facts import Fact, declare
from ..preview.predictions import overlaid
from ..trees import Live, batches


class Lifecycle(NamedTuple):
    """Lists only the statuses that are not at rest."""

    busy: Collection[str] = ()
    # To the planner, a resource that is leaving is gone.
    leaving: Collection[str] = ()
    # A deleted resource that AWS still shows.
    gone: Collection[str] = ()
    failed: Collection[str] = ()
    delete_failed: Collection[str] = ()
    # Errors that mean another run, or our own unanswered call, got there first.
    races: Sequence[KnownError] = ()
    # Bounds how often the resource may change under us, and how often an unanswered call is resent.
    max_recovery_attempts: int = 4
    # `progress` also ends the wait when there is something new to write, and the wait goes on after that.
    writes_as_it_waits: bool = False
    status: Callable[[Live], str] = lambda current: current.get("status", "")
    # AWS's explanation of a failed status.
    reason: Callable[[Live], str] = lambda current: current.get("statusReason", "")

    def in_transition(self, current: Live) -> bool:
        return self.status(current) in (*self.busy, *self.leaving)

    def unless_gone(self, found: Live | None) -> Live | None:
        return None if found is None or self.status(found) in self.gone else found

    def unless_deleting(self, current: Live | None) -> Live | None:
        return None if current is None or self.status(current) in self.leaving else current

    def progress(self, current: Live | None, absent: bool) -> str | None:
        if current is None:
            return None if absent else "not visible yet"
        status = self.status(current)
        if status in (self.delete_failed if absent else (*self.failed, *self.delete_failed, *self.leaving)):
            reason = self.reason(current)
            raise Failure(f"its status is {status}." + (f' AWS reported: "{reason}".' if reason else ""))
        if absent:
            return status or "not deleted yet"
        return status if status in self.busy else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Kind:
    # botocore's name for the service, and the type in the ARN: "ecs:service".
    id: str
    # How messages begin: "ECS service".
    noun: str
    table: Table
    # The options that name one. If it has a parent, the first names that.
    named_by: Sequence[str]
    # The kind that holds it. It cannot exist without that.
    parent: Kind | None = None
    # The name of a described one: the member that holds it, or a function.
    name: str | Callable[[Live], str]
    # What follows the account in the ARN of a new one. {type}, {parent} and {name} are filled in.
    arn_path: str = "{type}/{name}"
    # (aws, names, parent) gives those of the names that AWS knows, tags included. A missing parent holds none.
    describe: Callable[[Reader, list[str], str], Iterable[Live]]
    # How many names `describe` takes at once.
    batch: int = 1
    # (aws, parent) gives every one, as a name or an ARN to describe, or already described.
    listing: Callable[[Reader, str], Iterable[str | Live]]
    lifecycle: Lifecycle = field(default_factory=Lifecycle)
    # What IAM asks of its calls, from `calls`.
    permissions: Sequence[Mapping[str, Fact]] = ()
    # Whether AWS made this one by itself. No export has it, and no stack deletes it.
    made_by_aws: Callable[[Reader, Live], bool] = lambda _aws, _live: False
    # A stack's mark on a described one: "" if it has none, and None if it cannot carry one.
    mark: Callable[[Live], str | None] = lambda live: tags_of(live).get(STACK_TAG, "")
    # AWS changes only one of them at a time in a parent.
    one_at_a_time: bool = False
    # AWS deletes it with its parent. Otherwise it must be deleted first.
    goes_with_parent: bool = False

    def __post_init__(self) -> None:
        declare(*self.permissions)

    def is_known(self) -> bool:
        """Whether the installed botocore has its calls. Whatever goes through every kind must ask."""
        return not self.table.action or has_operation(self.table.action)

    def name_of(self, live: Live) -> str:
        return self.name(live) if callable(self.name) else live.get(self.name) or name_of(live[self.table.arn])

    def address(self, name: str, parent: str = "") -> Address:
        return Address(self.id, name, parent)

    def label(self, name: str, parent: str = "") -> str:
        """How messages name one."""
        within = f" in {self.parent.id.partition(':')[2]} '{parent}'" if self.parent and parent else ""
        return f"{self.noun} '{name}'{within}" if name else self.noun

    def new_arn(self, aws: Reader, name: str, parent: str = "") -> str:
        service, _colon, arn_type = self.id.partition(":")
        return aws.arn(service, self.arn_path.format(type=arn_type, parent=parent, name=name))

    # Each of these reads sees what the earlier tasks of a preview would have done.

    def read(self, aws: Reader, name: str, parent: str = "") -> Live | None:
        return self.lifecycle.unless_gone(self.find(aws, name, parent))

    def find(self, aws: Reader, name: str, parent: str = "") -> Live | None:
        """Like `read`, but also what AWS still shows of a deleted one."""
        return self.find_many(aws, [name], parent).get(name)

    def find_many(self, aws: Reader, names: Sequence[str], parent: str = "") -> dict[str, Live]:
        scope, in_aws = self._scope(aws, parent)
        predicted = aws.predictions.of(self.id, scope, names)
        rest = [name for name in dict.fromkeys(names) if name not in predicted] if in_aws else []
        return overlaid(self._live(aws, rest, parent), predicted)

    def named(self, aws: Reader, references: Sequence[str], option: str) -> list[Live]:
        """Those that exist of the names and ARNs, in order of name. An ARN of another account means no namesake."""
        for reference in references:
            check_region(reference, aws.region, option)
        found = self.find_many(aws, list(map(name_of, references)))
        return [
            live
            for name, live in sorted(found.items())
            if self.lifecycle.unless_gone(live) and {name, live.get(self.table.arn)} & set(references)
        ]

    def all(self, aws: Reader, parent: str = "", containing: str = "") -> list[Live]:
        """Those that exist, in order of name. With `containing`, those whose names lack that text may be missing."""
        scope, in_aws = self._scope(aws, parent)
        read = partial(self._every_live, aws, parent, containing)
        # Only a whole inventory can answer for single ones.
        live = {} if not in_aws else read() if containing else aws.inventory((self.id, parent), read)
        found = overlaid(live, aws.predictions.of(self.id, scope))
        return [found[name] for name in sorted(found) if self.lifecycle.unless_gone(found[name])]

    def record(self, aws: Reader, name: str, parent: str, after: Live | None, is_new: bool = False) -> Live | None:
        """Leave a prediction for the later tasks of a preview, and return it. None means that it would be gone."""
        if not aws.predictions.enabled:
            return after
        scope, _in_aws = self._scope(aws, parent)
        earlier = aws.predictions.of(self.id, scope, [name]).get(name)
        # A new parent must not inherit the children of a deleted namesake.
        generation = uuid.uuid4().hex if is_new else earlier.generation if earlier else ""
        return aws.predictions.record(self.id, name, after, scope, generation)

    def is_only_predicted(self, aws: Reader, name: str, parent: str = "") -> bool:
        """Whether an earlier task of the preview would create it, so that AWS knows nothing of it."""
        prediction = aws.predictions.of(self.id, self._scope(aws, parent)[0], [name]).get(name)
        return bool(prediction and prediction.generation)

    def _scope(self, aws: Reader, parent: str) -> tuple[str, bool]:
        """Where the predictions for a parent's children are kept, and whether those in AWS count too."""
        prediction = self.parent and aws.predictions.of(self.parent.id, "", [parent]).get(parent)
        if not (self.parent and prediction):
            return parent, True
        if not self.parent.lifecycle.unless_gone(prediction.resource):
            return f"{parent} deleted", False
        return (f"{parent} {prediction.generation}", False) if prediction.generation else (parent, True)

    def _live(self, aws: Reader, names: list[str], parent: str) -> dict[str, Live]:
        if not names:
            return {}
        if (known := aws.from_inventory((self.id, parent), names)) is not None:
            return known
        if len(names) == 1 and self.batch > 1:
            ahead = aws.read_ahead(
                (self.id, parent),
                names[0],
                lambda: (name_of(item) for item in self.listing(aws, parent) if isinstance(item, str)),
                lambda others: self._described(aws, others, parent),
                self.batch * OVERLAPPING_READS,
            )
            if ahead:
                return {names[0]: ahead}
        return self._described(aws, names, parent)

    def _every_live(self, aws: Reader, parent: str, containing: str) -> dict[str, Live]:
        whole: dict[str, Live] = {}

        def names() -> Iterator[str]:
            for item in self.listing(aws, parent):
                if not isinstance(item, str):
                    whole[self.name_of(item)] = item
                elif containing in item:
                    yield item

        return self._described(aws, names(), parent) | whole

    def _described(self, aws: Reader, names: Iterable[str], parent: str) -> dict[str, Live]:
        parts = aws.overlap(lambda some: list(self.describe(aws, some, parent)), batches(names, self.batch))
        return {self.name_of(live): live for live in chain.from_iterable(parts)}
