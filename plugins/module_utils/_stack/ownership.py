"""What a stack owns in the account, found by the marks on the resources. There is no other record."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

from .._core.aws.model import iam_name
from .._core.aws.reader import Reader
from .._core.compare.references import Address
from .._core.engine.resource import Kept
from .._core.errors import AwsError, Failure
from .._core.trees import Json, Live
from .items import Item, parent_of
from .marks import owner_in


@dataclass(frozen=True)
class Found:
    """A resource of the account."""

    module: str
    task_class: type[Kept]
    address: Address
    live: Live

    @property
    def owner(self) -> str | None:
        return owner_in(self.task_class.KIND.mark(self.live), self.address)

    @property
    def label(self) -> str:
        return self.task_class.KIND.label(self.address.name, self.address.parent)

    @property
    def is_leaving(self) -> bool:
        return not self.task_class.LIFECYCLE.unless_deleting(self.live)

    @property
    def uses(self) -> set[Address]:
        return {*self.task_class.used_by(self.live, self.address.parent), *parent_of(self.task_class, self.address)}

    @property
    def goes_with(self) -> Address | None:
        """Its parent, if AWS deletes it with that."""
        return parent_of(self.task_class, self.address)[0] if self.task_class.KIND.goes_with_parent else None

    def remains(self, aws: Reader) -> bool:
        """False if the preview has deleted it, as a node group deletes the one that it replaces."""
        return self.task_class.KIND.read(aws, self.address.name, self.address.parent) is not None


@dataclass(frozen=True)
class Survey:
    found: Mapping[Address, Found]
    # Why a kind could not be listed, each in words and with AWS's refusal.
    gaps: Mapping[str, Json]
    # The nouns of the kinds that it would have listed, but that the installed botocore lacks.
    unknown: Sequence[str]
    # For each kind that no other holds: what stood for the parent in its listing.
    parents: Mapping[type, str]


class Scope(NamedTuple):
    """Where a stack looks for one kind."""

    # What stands for the parent of a kind that has none.
    parent: str = ""
    # Text that is in the name of each that the stack may own.
    containing: str = ""


def survey(
    aws: Reader, by_class: Mapping[type[Kept], str], scope: Callable[[type[Kept]], Scope], items: Sequence[Item]
) -> Survey:
    """Lists every kind through its own service. The Tagging API would show deleted resources for hours."""
    gaps: dict[str, Json] = {}
    unknown: set[str] = set()

    def listed(task_class: type[Kept], parent: str = "") -> list[Found]:
        kind, parent = task_class.KIND, parent or scope(task_class).parent
        if not kind.is_known():
            unknown.add(kind.noun)
            return []
        try:
            every = kind.all(aws, parent, scope(task_class).containing)
        except Failure as failure:
            needs = f", which needs {iam_name(failure.action)}" if isinstance(failure, AwsError) else ""
            gaps[f"could not list each {kind.noun}{needs}. {failure.message}"] = failure.details
            return []
        found = [Found(by_class[task_class], task_class, kind.address(kind.name_of(one), parent), one) for one in every]
        children = [(child, one.address.name) for one in found for child in by_class if child.KIND.parent is kind]
        return [*found, *chain.from_iterable(aws.overlap(lambda pair: listed(*pair), children))]

    # Each service has rate limits of its own.
    tops = [task_class for task_class in by_class if not task_class.KIND.parent]
    with ThreadPoolExecutor(len(tops) + 1) as pool:
        pool.submit(_list_early, aws, items)
        found = {one.address: one for one in chain.from_iterable(pool.map(listed, tops))}
    return Survey(found, dict(sorted(gaps.items())), sorted(unknown), {top: scope(top).parent for top in tops})


def _list_early(aws: Reader, items: Sequence[Item]) -> None:
    """What the items' own clusters hold need not wait for the list of clusters.

    The survey takes the answers from the snapshot. A failure is not kept there, so the survey meets it by itself.
    """
    held = dict.fromkeys((item.kind, item.address.parent) for item in items if item.kind and item.kind.parent)
    list(aws.overlap(lambda pair: pair[0].all(aws, pair[1]), held))


def existing(aws: Reader, items: Sequence[Item], seen: Survey) -> dict[Item, Found]:
    """The items whose resources exist. One that no listing covered, as in another registry, is read by itself."""
    unseen = [
        item
        for item in items
        if seen.gaps or seen.parents.get(item.task_class, item.address.parent) != item.address.parent
    ]
    read = dict(zip(unseen, aws.overlap(partial(current_of, aws), unseen), strict=True))
    return {item: found for item in items if (found := read.get(item, seen.found.get(item.address)))}


def current_of(aws: Reader, item: Item) -> Found | None:
    if not issubclass(item.task_class, Kept):
        return None
    live = item.task_class.KIND.read(aws, item.address.name, item.address.parent)
    return Found(item.module, item.task_class, item.address, live) if live else None


def orphans_of(
    aws: Reader, stack: str, items: Sequence[Item], seen: Survey, exclusive: Collection[type[Kept]]
) -> Iterator[Found]:
    """What the stack owns and does not list, and what `exclusive` claims in the clusters that it lists."""
    listed = {item.address for item in items}
    for address, found in sorted(seen.found.items()):
        if address in listed:
            continue
        kind = found.task_class.KIND
        claimed = found.task_class in exclusive and kind.parent and kind.parent.address(address.parent) in listed
        if (found.owner == stack or claimed) and not kind.made_by_aws(aws, found.live):
            yield found
