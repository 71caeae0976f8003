"""What Batch's kinds share: their names, their statuses, and the way in which they are described."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import Rule
from ..._core.errors import KnownError
from ..._core.input.options import Option
from ..._core.kinds.kind import Lifecycle
from ..._core.trees import Live

DESCRIBE_LIMIT = 100
# Batch has one error code for every refusal.
BEING_MODIFIED = KnownError("ClientException", "is being modified")
GONE = KnownError("ClientException", "does not exist")
# A namesake that has just been deleted may hold the name a little longer.
NAME_TAKEN = KnownError("ClientException", "already exists", retry_for=60)
LIFECYCLE = Lifecycle(
    busy=("CREATING", "UPDATING"),
    leaving=("DELETING",),
    failed=("INVALID",),
    delete_failed=("INVALID",),
    races=(NAME_TAKEN, GONE),
)
# The reads that count the jobs which a write would end.
JOBS_AT_RISK = "batch:ListJobs DescribeJobs DescribeJobQueues"
_NAME = Rule(limit=(1, 128), pattern=(r"[A-Za-z0-9_-]+", "made of letters, digits, hyphens and underscores"))


def name_field(option: str) -> Field:
    return Field(option, Option(str, required=True, aliases=("name",)), rule=_NAME, compared=False, encode=name_of)


def described(aws: Reader, table: Table, names: list[str] | None = None) -> Iterator[Live]:
    """The environments or queues of these names, or all. A deleted one may be listed beside a new namesake."""
    action, key = table.described_by
    return (item for item in aws.items(action, {key: names} if names else {}, key) if item.get("status") != "DELETED")
