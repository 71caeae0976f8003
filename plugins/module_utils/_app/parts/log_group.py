"""The log group of an application's containers."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Harm, Step
from ..._core.compare.tags import STACK_TAG
from ..._core.errors import KnownError
from ..._core.iam.facts import Need, calls
from ..._core.trees import Live, dig, pick
from ..names import log_group_name
from .part import Part, part_kind

RETENTIONS = (1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653)
_GROUP = ("logs:log-group:{logGroupName}", "logs:log-group:{logGroupName}:*")


def _find(aws: Reader, app: str, _names: Collection[str] | None) -> Iterator[Live]:
    name = log_group_name(app)
    # Groups come in the order of their names, so the one that equals the prefix is the first.
    group = aws.first("logs:DescribeLogGroups", {"logGroupNamePrefix": name}, "logGroups")
    if dig(group, "logGroupName") == name:
        arn = group["arn"].removesuffix(":*")
        reply = aws.find("logs:ListTagsForResource", {"resourceArn": arn}, KnownError("ResourceNotFoundException"))
        settings = {"retention_days": group.get("retentionInDays")}
        yield Live(name=name, arn=arn, mark=(dig(reply, "tags") or {}).get(STACK_TAG, ""), settings=settings)


class LogGroup(Part):
    KIND = part_kind(
        "logs:log-group",
        "log group",
        _find,
        calls("logs:CreateLogGroup", *_GROUP, also=[Need("logs:TagResource ListTagsForResource", _GROUP)]),
        calls("logs:PutRetentionPolicy DeleteLogGroup", *_GROUP),
        races=("ResourceAlreadyExistsException", "ResourceNotFoundException"),
    )
    ARN = ("logs", "log-group:{name}")
    SET_AFTERWARDS = ("retention_days",)

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        return Step("logs:CreateLogGroup", {"logGroupName": name, "tags": pick(desired.options, STACK_TAG)})

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        days, before = desired.request["retention_days"], live["settings"].get("retention_days")
        params = {"logGroupName": live["name"], "retentionInDays": days}
        effects = [Disruption("expires older logs")] if before and days < before else []
        yield Step("logs:PutRetentionPolicy", params, ["retention_days"], effects=effects)

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("logs:DeleteLogGroup", {"logGroupName": live["name"]}, effects=[Harm("deletes logs")])
