"""What the kinds inside a cluster share. EKS lists, describes, tags and names them all in one way."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..._core.aws.model import reply_shape
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.tags import Tagging
from ..._core.errors import KnownError
from ..._core.iam.facts import CHILD_READS, Fact, Need, calls, tags_at_creation
from ..._core.input.options import Option
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.preview.predictions import PLACEHOLDER, overlaid
from ..._core.trees import Json, Live, Result, pick
from ..cluster.kind import CLUSTER, CLUSTER_ARN, NOT_FOUND, health_issues
from .updates import BUSY

TAGS = Tagging("eks")
CLUSTER_NAME = Field("cluster_name", Option(str, required=True), compared=False)
NAME_PATTERN = (r"[0-9A-Za-z][A-Za-z0-9_-]*", "letters, digits, - and _, beginning with a letter or digit")
# A cluster whose update has just begun still reads ACTIVE, yet refuses new children.
CLUSTER_NOT_READY = KnownError("InvalidRequestException", "is not in ACTIVE status", retry_for=math.inf)
NOT_YET = (*BUSY, CLUSTER_NOT_READY)
CHILD_LIFECYCLE = Lifecycle(
    busy=("CREATING", "UPDATING"),
    leaving=("DELETING",),
    failed=("CREATE_FAILED", "UPDATE_FAILED", "DEGRADED"),
    delete_failed=("DELETE_FAILED",),
    races=(KnownError("ResourceInUseException"), *NOT_FOUND, KnownError("NotFoundException")),
    reason=health_issues,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ChildKind(Kind):
    # The member of requests that names one.
    key: str
    # What results call all of them, such as "nodegroups".
    plural: str
    # Like `listing`, but with filters and always by name.
    names: Callable[..., Iterable[str]]
    # Cascade deletes it before the cluster, although AWS would take it along.
    deleted_by_cascade: bool = False
    # (aws, child) gives what a result shows besides AWS's description.
    details: Callable[[Reader, Live], Json] = lambda _aws, _child: {}

    @property
    def short_noun(self) -> str:
        return self.noun.removeprefix("EKS ")

    @property
    def short_nouns(self) -> str:
        return re.sub("y$", "ie", self.short_noun) + "s"

    def title(self, child: Json) -> str:
        return f"{self.short_noun} '{self.name_of(Live(child))}'"

    def identity(self, child: Json) -> Json:
        return pick(child, "clusterName", self.key)

    def snake(self, child: Json) -> Result:
        """AWS's description in snake case, without what a module has added to it."""
        members = reply_shape(*self.table.described_by).members
        return self.table.in_snake_case({"tags": {}} | pick(child, *members))

    def shown(self, aws: Reader, child: Live) -> Result:
        return self.snake(child) | self.details(aws, child)

    def listed(self, aws: Reader, cluster: str, **filters: str) -> dict[str, Live]:
        """By name, without describing them. The value is a prediction, or else empty."""
        scope, in_aws = self._scope(aws, cluster)
        live = dict.fromkeys(self.names(aws, cluster, **filters) if in_aws else (), Live())
        return overlaid(live, aws.predictions.of(self.id, scope))


def on_child(arn_type: str, member: str = "") -> str:
    """For IAM: the child that this member of a request names, or every one. AWS ends its ARN with an id."""
    return f"eks:{arn_type}/{{clusterName|name}}/" + (f"{{{member}=*}}/*" if member else "*")


def child_kind(
    arn_type: str,
    noun: str,
    table: Table,
    *,
    key: str,
    listed_by: tuple[str, str],
    plural: str,
    name_in_listing: str = "",
    missing: Sequence[KnownError] = (),
    creating_needs: Sequence[Need] = (),
    creating_reads: str = "",
    permissions: Sequence[Mapping[str, Fact]] = (),
    **more: Any,
) -> ChildKind:
    """The IAM rows for listing, describing and creating are derived. `more` sets or replaces any field of the kind.

    `name_in_listing` is the member that holds the name, where AWS lists summaries and not names.
    """
    (describing, member), (listing, names_member) = table.described_by, listed_by

    def describe(aws: Reader, names: list[str], cluster: str) -> list[Live]:
        identity = {"clusterName": cluster, key: names[0]}
        reply = aws.find(describing, identity, *NOT_FOUND, *missing)
        return [] if reply is None else [Live(identity | reply[member])]

    def names(aws: Reader, cluster: str, **filters: str) -> Iterable[str]:
        items = aws.items(listing, {"clusterName": cluster, **filters}, names_member, *NOT_FOUND, *missing)
        return (item[name_in_listing] for item in items) if name_in_listing else items

    CHILD_READS.setdefault(CLUSTER.table.action, set()).update((listing, describing))
    every_one = on_child(arn_type)
    creating = [tags_at_creation("eks", CLUSTER_ARN, every_one), *creating_needs]
    fields: Json = {
        "id": f"eks:{arn_type}",
        "parent": CLUSTER,
        "named_by": ["cluster_name", "name"],
        "name": key,
        "arn_path": f"{{type}}/{{parent}}/{{name}}/{PLACEHOLDER}",
        "describe": describe,
        "listing": names,
        "names": names,
        "lifecycle": CHILD_LIFECYCLE,
        "permissions": [
            calls(listing, CLUSTER_ARN),
            calls(describing, every_one),
            calls(table.action, CLUSTER_ARN, also=creating, later=f"{describing} {listing} {creating_reads}"),
            *permissions,
        ],
    }
    return more.pop("of_class", ChildKind)(noun=noun, table=table, key=key, plural=plural, **fields | more)
