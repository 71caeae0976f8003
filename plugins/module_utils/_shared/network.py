"""Security groups given by name."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .._core.engine.task import Task
from .._core.errors import Failure, KnownError
from .._core.trees import Json, dig, put

if TYPE_CHECKING:
    from types_boto3_ec2.type_defs import SubnetTypeDef

_NO_SUBNET = (KnownError("InvalidSubnetID.NotFound"), KnownError("InvalidSubnetID.Malformed"))


def literal(text: str) -> str:
    """Text as an EC2 filter value, in which * and ? would be wildcards."""
    return re.sub(r"([\\*?])", r"\\\1", text)


def find_subnet(task: Task, subnet_id: str) -> SubnetTypeDef | None:
    """The subnet. It may be missing only in check mode."""

    def find() -> SubnetTypeDef | None:
        return task.aws.first("ec2:DescribeSubnets", {"SubnetIds": [subnet_id]}, "Subnets")

    return task.require(f"subnet {subnet_id}", find, *_NO_SUBNET)


def security_group_ids(task: Task, groups: list[str], subnets: list[str]) -> list[str]:
    """Ids for a mix of names and ids, looked up in the VPC of the first subnet. Ids alone cost no call."""
    # EC2 allows no group name that begins like an id.
    names = [group for group in groups if not group.startswith("sg-")]
    if not names:
        return groups
    if not subnets:
        raise Failure(f"security group '{names[0]}' is a name, which can be looked up only if subnets are given.")
    subnet = find_subnet(task, subnets[0])
    if subnet is None:
        return groups
    ids = {name: _group_id(task, name, subnet["VpcId"]) for name in names}
    return list(dict.fromkeys(ids.get(group) or group for group in groups))


def _group_id(task: Task, name: str, vpc_id: str) -> str | None:
    def find() -> str | None:
        params = {
            "Filters": [{"Name": "vpc-id", "Values": [vpc_id]}, {"Name": "group-name", "Values": [literal(name)]}]
        }
        groups = task.aws.items("ec2:DescribeSecurityGroups", params, "SecurityGroups")
        return next((group["GroupId"] for group in groups), None)

    return task.require(f"security group '{name}' in {vpc_id}", find)


def resolve_security_groups(task: Task, request: Json, live: Json | None, groups: str, subnets: str) -> None:
    """Replace the names at the path `groups` with ids. The subnets are the request's, or the live ones."""
    if names := dig(request, groups):
        put(request, groups, security_group_ids(task, names, dig(request, subnets) or dig(live, subnets) or []))
