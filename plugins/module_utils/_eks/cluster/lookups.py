"""Look-ups in other services: names in the task, and facts to check before a write."""

from __future__ import annotations

from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING

from ..._core.aws.arns import Arn, is_arn
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Request, dig
from ..._shared.network import find_subnet, literal, resolve_security_groups
from ..common.subnets import check_subnets, describe_subnets
from ..common.versions import version_of
from .kind import TABLE

if TYPE_CHECKING:
    from types_boto3_ec2.type_defs import SubnetTypeDef
    from types_boto3_eks.type_defs import ClusterVersionInformationTypeDef


def resolved(task: Task, request: Request, live: Json) -> Request:
    """The request with ids and ARNs for its names. `live` is empty for a new cluster."""
    desired = deepcopy(request)
    resolve_security_groups(task, desired, live, "resourcesVpcConfig.securityGroupIds", "resourcesVpcConfig.subnetIds")
    vpc = desired.get("resourcesVpcConfig", {})
    after = live.get("resourcesVpcConfig", {}) | vpc
    if vpc.get("publicAccessCidrs") == []:
        if after.get("endpointPublicAccess", True):
            raise Failure(
                "public_access_cidrs is empty, which AWS may take as everyone. "
                "Give 0.0.0.0/0 for everyone, or endpoint_public_access: false for nobody."
            )
        del vpc["publicAccessCidrs"]
    for config in desired.get("encryptionConfig", []):
        # EKS reports the key that an alias's ARN stood for.
        key = config["provider"]["keyArn"]
        if is_arn(key) and ":key/" not in key and config not in live.get("encryptionConfig", []):
            config["provider"]["keyArn"] = _describe_key(task, key).get("Arn", key)
    return desired


def check_update(task: Task, sets: Json, live: Json) -> None:
    """EKS would refuse these only after the earlier updates, some of which cannot be undone."""
    with task.advisory("check the subnets and security groups"):
        _check_placement(task, sets, live)
    for config in sets.get("encryptionConfig", []):
        _check_key(task, config["provider"]["keyArn"])
    if sets.get("upgradePolicy.supportType") == "STANDARD":
        _check_standard_support(task, sets.get("version") or version_of(live))
    if "version" in sets:
        check_offered(task, sets["version"], live)


def _check_placement(task: Task, sets: Json, live: Json) -> None:
    vpc = live.get("resourcesVpcConfig", {})
    if vpc.get("vpcId", PLACEHOLDER) == PLACEHOLDER:
        # A registered cluster runs outside EKS.
        return
    if subnet_ids := sets.get("resourcesVpcConfig.subnetIds"):
        _check_new_subnets(task, subnet_ids, vpc)
    for group_id in sorted({*sets.get("resourcesVpcConfig.securityGroupIds", [])} - {*vpc.get("securityGroupIds", [])}):
        # A name is left only where a preview has not found it.
        if group_id.startswith("sg-"):
            params = {"Filters": [{"Name": "group-id", "Values": [literal(group_id)]}]}
            find = partial(task.aws.first, "ec2:DescribeSecurityGroups", params, "SecurityGroups")
            task.require(f"security group {group_id}", find)


def _check_new_subnets(task: Task, subnet_ids: list[str], vpc: Json) -> None:
    old = describe_subnets(task, vpc.get("subnetIds", []))
    new: dict[str, SubnetTypeDef] = {one: old.get(one) or find_subnet(task, one) or {} for one in sorted(subnet_ids)}
    for subnet_id, subnet in new.items():
        if subnet.get("VpcId", vpc["vpcId"]) != vpc["vpcId"]:
            raise Failure(
                f"cannot move from {vpc['vpcId']} to {subnet['VpcId']}, where {subnet_id} is: "
                f"AWS sets the VPC only at creation. {TABLE.way_out}"
            )
    before, after = ({subnet.get("AvailabilityZone", "") for subnet in side.values()} for side in (old, new))
    # The zone of a subnet that is gone, or still to be made, is not known.
    if len(old) == len(vpc.get("subnetIds", [])) and "" not in before | after and before != after:
        raise Failure(
            f"its subnets must stay in the zones {', '.join(sorted(before))}, which AWS fixes at creation, "
            f"but the new ones are in {', '.join(sorted(after))}. Give subnets in each of those zones and no other."
        )


def _check_key(task: Task, arn: str) -> None:
    """EKS takes an enabled symmetric key of the cluster's region."""
    # Only a preview has a name here, for a key that it could not find.
    if not (parsed := Arn.parse(arn)):
        return
    if parsed.region != task.aws.region:
        raise Failure(f"the KMS key {arn} must be in the cluster's region, {task.aws.region}.")
    with task.advisory("check the KMS key"):
        key = _describe_key(task, arn)
        if key.get("KeySpec", "SYMMETRIC_DEFAULT") != "SYMMETRIC_DEFAULT":
            raise Failure(f"the KMS key {arn} must be symmetric, not {key['KeySpec']}.")
        if key.get("KeyState", "Enabled") != "Enabled":
            task.fail_or_warn(f"the KMS key {arn} is {key['KeyState']}. Enable it first.")


def _check_standard_support(task: Task, version: str | None) -> None:
    offer = _offers(task).get(version or "", {})
    if offer.get("versionStatus") == "EXTENDED_SUPPORT":
        raise Failure(f"version {version} is in extended support, so support_type cannot be STANDARD. Upgrade further.")


def check_creation(task: Task, request: Json) -> None:
    check_subnets(task, request["resourcesVpcConfig"]["subnetIds"], zones=1 if "outpostConfig" in request else 2)
    if "version" in request:
        check_offered(task, request["version"], request)
        if dig(request, "upgradePolicy.supportType") == "STANDARD":
            _check_standard_support(task, request["version"])


def check_offered(task: Task, version: str, cluster: Json) -> None:
    """A mistyped version must not be found out only after the upgrades that lead towards it."""
    if "outpostConfig" in cluster:
        # Outposts have versions of their own.
        return
    offered = sorted(_offers(task))
    if offered and version not in offered:
        raise Failure(f"EKS does not offer version {version}. It offers {', '.join(offered)}.")


def default_version(task: Task) -> str | None:
    return next((version for version, offer in _offers(task).items() if offer.get("defaultVersion")), None)


def _offers(task: Task) -> dict[str, ClusterVersionInformationTypeDef]:
    """By version. Empty if AWS does not say."""
    with task.advisory("look up the versions that EKS offers"):
        offers: list[ClusterVersionInformationTypeDef] = list(
            task.aws.items("eks:DescribeClusterVersions", {}, "clusterVersions")
        )
        if all("clusterVersion" in offer for offer in offers):
            return {offer["clusterVersion"]: offer for offer in offers}
    return {}


def _describe_key(task: Task, arn: str) -> Json:
    find = partial(task.aws.call, "kms:DescribeKey", {"KeyId": arn})
    return dig(task.require(f"KMS key '{arn}'", find, KnownError("NotFoundException")), "KeyMetadata") or {}
