"""What each kind of compute environment takes and needs."""

from __future__ import annotations

import math
import re
from copy import deepcopy

from ..._core.errors import Failure
from ..._core.input.limits import check_range
from ..._core.trees import Json, Request, dig
from .kind import EC2, FARGATE, FIELDS, MANAGED_INSTANCES, ORDERED_STRATEGIES, RESOURCES, TABLE, type_of
from .launch_templates import NO_TEMPLATE

SERVICE_LINKED_ROLE = "AWSServiceRoleForBatch"
SERVICE_LINKED_PATH = f"/aws-service-role/batch.amazonaws.com/{SERVICE_LINKED_ROLE}"

_SIZE = {"compute_resource_type", "maxv_cpus"}
_NETWORK = {"subnets", "security_group_ids"}
_PROVIDER = {"managed_instances_provider", "capacity_tags"}
# The options that only some kinds take.
_PARTICULAR = {"unmanagedv_cpus", "update_policy"} | {
    field.option.partition(".")[0] for field in TABLE.fields if field.path.startswith(RESOURCES)
}
_TAKES = {
    "UNMANAGED": {"unmanagedv_cpus"},
    MANAGED_INSTANCES: _SIZE | _PROVIDER | {"update_policy"},
    **dict.fromkeys(FARGATE, _SIZE | _NETWORK),
    **dict.fromkeys(EC2, _PARTICULAR - _PROVIDER - {"unmanagedv_cpus"}),
}
_TEMPLATE = "managed_instances_provider.instance_launch_template"
PROVIDER_NETWORK = (f"{_TEMPLATE}.network_configuration.subnets", f"{_TEMPLATE}.network_configuration.security_groups")
_NEEDS = {
    "UNMANAGED": ("service_role",),
    MANAGED_INSTANCES: (
        "managed_instances_provider.infrastructure_role_arn",
        f"{_TEMPLATE}.ec2_instance_profile_arn",
        *PROVIDER_NETWORK,
    ),
    **dict.fromkeys(FARGATE, ("subnets", "security_group_ids")),
    **dict.fromkeys(EC2, ("subnets", "instance_types", "instance_role")),
}
_BUNDLES = ("optimal", "default_x86_64", "default_arm64")
# A Graviton family has a g after its generation, as in m7g and c7gn.
_ARM = re.compile(r"default_arm64|a1|[a-z]+\d+g[a-z]*|.*-gb\d+")


def is_service_linked(role: str | None) -> bool:
    return role is None or role.rpartition("/")[2] == SERVICE_LINKED_ROLE


def strategy_of(environment: Json) -> str:
    return dig(environment, f"{RESOURCES}.allocationStrategy") or "BEST_FIT"


def grace_minutes(environment: Json) -> int:
    """How long running jobs may go on when instances are replaced."""
    policy = FIELDS["update_policy"].cleared | environment.get("updatePolicy", {})
    return 0 if policy["terminateJobsOnUpdate"] else policy["jobExecutionTimeoutMinutes"]


def applicable(desired: Request, kind: str) -> Request:
    """The request for this kind. A member that it lacks is refused, unless it asks for nothing, like minv_cpus: 0."""
    request = deepcopy(desired)
    foreign = []
    for field in TABLE.fields:
        option = field.option.partition(".")[0]
        value = dig(request, field.path)
        if value is None or option not in _PARTICULAR or option in _TAKES.get(kind, _PARTICULAR):
            continue
        if value and value != field.cleared:
            foreign.append(option)
        else:
            parent, _dot, member = field.path.rpartition(".")
            del (dig(request, parent) if parent else request)[member]
    if foreign:
        hint = " Tags on the environment itself are environment_tags." if "tags" in foreign else ""
        listed = ", ".join(dict.fromkeys(foreign))
        raise Failure(f"an environment of type {kind} does not take {listed}. Remove that from the task.{hint}")
    return request


def check_creation(request: Json) -> None:
    kind, resources = type_of(request), request.get(RESOURCES, {})
    on_eks = "eksConfiguration" in request
    needs = [*([] if kind == "UNMANAGED" else sorted(_SIZE)), *_NEEDS.get(kind, ())]
    if kind in EC2 and resources.get("launchTemplate", NO_TEMPLATE) == NO_TEMPLATE:
        needs.append("security_group_ids")
    if kind == "SPOT" and strategy_of(request) == "BEST_FIT":
        needs.append("spot_iam_fleet_role")
    if on_eks:
        needs += ["eks_configuration.eks_cluster_arn", "eks_configuration.kubernetes_namespace"]
    if missing := [option for option in needs if dig(request, FIELDS[option].path) in (None, [])]:
        raise Failure(f"it does not exist, and creating it needs {' and '.join(missing)}.")
    fit_for_eks = kind in EC2 and strategy_of(request) != "BEST_FIT" and is_service_linked(request.get("serviceRole"))
    if on_eks and kind != "UNMANAGED" and not fit_for_eks:
        raise Failure(
            "eks_configuration needs compute_resource_type EC2 or SPOT, the service-linked role"
            " and an allocation_strategy other than BEST_FIT."
        )
    if kind == "UNMANAGED" and is_service_linked(request["serviceRole"]):
        raise Failure(f"an UNMANAGED environment cannot use {SERVICE_LINKED_ROLE}. Give a service_role of your own.")
    check_resources(resources, resources, on_eks)


def check_resources(resources: Json, sent: Json, on_eks: bool) -> None:
    """Check the compute resources as they will stand, after a request that holds `sent`."""
    kind = resources.get("type")
    for option, member, limit in (("subnets", "subnets", 16), ("security_group_ids", "securityGroupIds", 5)):
        if kind in FARGATE and member in sent:
            check_range(sent[member], 1, limit, option)
    if kind not in EC2:
        return
    least, most = resources.get("minvCpus", 0), resources.get("maxvCpus", math.inf)
    if least > most:
        raise Failure(f"minv_cpus ({least}) must not exceed maxv_cpus ({most}).")
    if not least <= sent.get("desiredvCpus", least) <= most:
        raise Failure(f"desiredv_cpus ({sent['desiredvCpus']}) must be from minv_cpus ({least}) to maxv_cpus ({most}).")
    for option, member in (("instance_types", "instanceTypes"), ("subnets", "subnets")):
        if sent.get(member) == []:
            raise Failure(f"{option} must not be empty, since no instance could start. Is a variable unset?")
    if kind != "SPOT" and resources.get("allocationStrategy", "").startswith("SPOT_"):
        raise Failure(f"allocation_strategy {resources['allocationStrategy']} needs compute_resource_type SPOT.")
    if kind == "SPOT" and resources.get("allocationStrategy") == "BEST_FIT_PROGRESSIVE_ORDERED":
        raise Failure("allocation_strategy BEST_FIT_PROGRESSIVE_ORDERED needs compute_resource_type EC2.")
    _check_instance_types(resources, sent)
    right, wrong = ("EKS", "ECS") if on_eks else ("ECS", "EKS")
    for image in (item["imageType"] for item in sent.get("ec2Configuration", [])):
        if image.startswith(f"{wrong}_"):
            raise Failure(
                f"the image_type {image} is not for an environment on {right}. Give one such as {right}_AL2023."
            )
    if 0 < (delay := dig(sent, "scalingPolicy.minScaleDownDelayMinutes") or 0) < 20:
        raise Failure(f"scaling_policy.min_scale_down_delay_minutes must be 0 or at least 20, not {delay}.")


def _check_instance_types(resources: Json, sent: Json) -> None:
    """Check the compute resources as they will stand. What the request leaves alone, AWS has already accepted."""
    types = resources.get("instanceTypes", [])
    if "instanceTypes" in sent:
        _check_architecture(types)
    strategy, bundles = resources.get("allocationStrategy"), [name for name in types if name in _BUNDLES]
    if sent.keys() & {"instanceTypes", "allocationStrategy"} and strategy in ORDERED_STRATEGIES and bundles:
        raise Failure(f"allocation_strategy {strategy} does not take {bundles[0]}. List types or families instead.")
    if sent.keys() & {"instanceTypes", "launchTemplate"}:
        overrides = dig(resources, "launchTemplate.overrides") or []
        _check_targets([target for item in overrides for target in item.get("targetInstanceTypes", [])], types)


def _family(name: str) -> str:
    return name.partition(".")[0]


def _check_architecture(types: list[str]) -> None:
    by_arm = {bool(_ARM.fullmatch(_family(name))): name for name in reversed(types) if name != "optimal"}
    if len(by_arm) > 1:
        raise Failure(
            f"instance_types cannot mix {by_arm[True]}, which is ARM, with {by_arm[False]}, which is x86."
            " Give each architecture an environment of its own."
        )


def _check_targets(targets: list[str], types: list[str]) -> None:
    where = "target_instance_types of launch_template.overrides"
    # AWS does not say which families a bundle may stand for.
    families = None if {*types} & {*_BUNDLES} else {*map(_family, types)}
    for target in targets:
        if target in _BUNDLES:
            raise Failure(f"{where} does not take {target}. List types or families instead.")
        if target != _family(target) and _family(target) in targets:
            raise Failure(f"{where} has both {target} and its family, which overlap. Remove one.")
        if families and _family(target) not in families:
            raise Failure(f"{where} has {target}, which instance_types lacks. Add it there, or remove the override.")
