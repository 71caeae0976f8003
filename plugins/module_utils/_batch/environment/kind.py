"""The kind "Batch compute environment", and what a described one says of itself."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import Any

from ..._core.compare.fields import Field, Table
from ..._core.compare.references import Reference
from ..._core.compare.rules import FILLED, NAME_OR_ARN, UNORDERED, Rule
from ..._core.compare.tags import Tagging, checked_tags, from_pairs
from ..._core.errors import Failure
from ..._core.iam.facts import Need, calls, linked_role, passes, passes_profile, tags_at_creation
from ..._core.input.options import Option, OptionType
from ..._core.kinds.kind import Kind
from ..._core.trees import Json, dig
from ..._shared.references import INSTANCE_PROFILE, RESOURCE_GROUP, ROLE, ROLE_OR_NAME, in_own_account
from ..common.kinds import DESCRIBE_LIMIT, JOBS_AT_RISK, LIFECYCLE, described, name_field
from .launch_templates import NO_TEMPLATE, TEMPLATE, TEMPLATE_RULE

CREATE = "batch:CreateComputeEnvironment"
DESCRIBE = "batch:DescribeComputeEnvironments"
UPDATE = "batch:UpdateComputeEnvironment"
RESOURCES = "computeResources"
PROVIDER = "managedInstancesProvider"
LATEST_IMAGE = "update_to_latest_image_version"
REFRESH = "refresh_image"

# Kinds of update. Batch replaces EC2 instances when a member of the second kind is sent, even with its old value.
IN_PLACE = "in place"
INFRASTRUCTURE = "infrastructure"

_ROLE = replace(NAME_OR_ARN, refers=ROLE_OR_NAME)
_CLUSTER = Reference("eks:cluster", "EKS cluster", arn_of=in_own_account("eks", "cluster/"))
_GROUP = Rule(refers=RESOURCE_GROUP)
_VCPUS = Option(int, refuses_empty=True)
_RELEASED = Option(str, refuses_empty=True)
_COUNT = Rule(limit=(0, None), default=0)
# botocore's model has no enum for these members, so it cannot correct their case.
_KEYWORD = Option(str, prepare=lambda value: value.upper() if isinstance(value, str) else value)
_NAMESPACE = Rule(
    pattern=(
        r"(?!default$|kube-)[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?",
        "a Kubernetes name of up to 63 characters, other than default and kube-*",
    )
)


def _kubernetes_version(value: Any) -> Any:
    if isinstance(value, float) and re.fullmatch(r"\d+\.\d", str(value)):
        raise Failure(f"image_kubernetes_version arrived as the number {value}. Quote it, as in '{value}0'.")
    return value


def _resource(option: str, kind: OptionType, update: str = INFRASTRUCTURE, member: str = "", **rest: Any) -> Field:
    """A member of computeResources, whose options are at the top level."""
    field = Field(option, kind, api=member, update=update, **rest)
    return replace(field, api=f"{RESOURCES}.{field.path}")


def _provider(option: str, kind: OptionType, update: str = IN_PLACE, **rest: Any) -> Field:
    return _resource(f"managed_instances_provider.{option}", kind, update, **rest)


def _provider_template(option: str, kind: OptionType, update: str = IN_PLACE, **rest: Any) -> Field:
    return _provider(f"instance_launch_template.{option}", kind, update, **rest)


def _tags(option: str, update: str, **rest: Any) -> Field:
    return _resource(
        option, Option(dict, prepare=from_pairs), update, encode=partial(checked_tags, option=option), **rest
    )


TABLE = Table(
    CREATE,
    name_field("compute_environment_name"),
    Field("type", str, default="MANAGED"),
    Field("compute_environment_state", str, api="state", update=IN_PLACE, initial="ENABLED"),
    Field("service_role", str, update=IN_PLACE, rule=_ROLE),
    Field("unmanagedv_cpus", _VCPUS, update=IN_PLACE, rule=_COUNT),
    Field("context", str, update=IN_PLACE),
    Field(
        "ecs_settings",
        {"container_insights": str},
        update=IN_PLACE,
        cleared={"containerInsights": "DISABLED"},
        rule=Rule(members={"containerInsights": Rule(default="DISABLED")}),
    ),
    Field(
        "update_policy",
        {"terminate_jobs_on_update": bool, "job_execution_timeout_minutes": int},
        update=IN_PLACE,
        action=UPDATE,
        cleared={"terminateJobsOnUpdate": False, "jobExecutionTimeoutMinutes": 30},
        rule=Rule(default={"terminateJobsOnUpdate": False, "jobExecutionTimeoutMinutes": 30}),
    ),
    Field("eks_configuration.eks_cluster_arn", str, rule=Rule(refers=_CLUSTER)),
    Field("eks_configuration.kubernetes_namespace", str, rule=_NAMESPACE),
    Field("eks_configuration.access_entry", {"desired_state": Option(str, required=True)}, update=IN_PLACE),
    _resource("compute_resource_type", str, member="type"),
    _resource("minv_cpus", _VCPUS, IN_PLACE, rule=_COUNT),
    _resource("maxv_cpus", _VCPUS, IN_PLACE, rule=_COUNT),
    _resource("desiredv_cpus", _VCPUS, IN_PLACE, rule=_COUNT, moves_by_itself=True),
    _resource(
        "scaling_policy",
        {"min_scale_down_delay_minutes": int},
        IN_PLACE,
        cleared={"minScaleDownDelayMinutes": 0},
        rule=Rule(members={"minScaleDownDelayMinutes": Rule(default=0, limit=(0, 10080))}),
    ),
    _resource("allocation_strategy", str, rule=Rule(default="BEST_FIT")),
    _resource("instance_types", [str], rule=UNORDERED),
    _resource("subnets", [str], rule=UNORDERED),
    _resource("security_group_ids", [str], rule=UNORDERED),
    _resource("instance_role", str, rule=replace(NAME_OR_ARN, refers=replace(INSTANCE_PROFILE, arn_of=None))),
    _resource("image_id", _RELEASED),
    _resource("ec2_key_pair", str),
    _resource("placement_group", str),
    _tags("tags", INFRASTRUCTURE),
    _resource("bid_percentage", int, rule=Rule(limit=(0, 100), default=0)),
    _resource("spot_iam_fleet_role", str, "", rule=_ROLE),
    _resource("launch_template", TEMPLATE, rule=TEMPLATE_RULE, cleared=NO_TEMPLATE),
    _resource(
        "ec2_configuration",
        [
            {
                "image_type": Option(str, required=True, prepare=_KEYWORD.prepare),
                "image_id_override": _RELEASED,
                "image_kubernetes_version": Option(str, prepare=_kubernetes_version, refuses_empty=True),
            }
        ],
        rule=Rule(
            unordered=True, limit=(None, 2), members={"imageKubernetesVersion": FILLED, "batchImageStatus": FILLED}
        ),
    ),
    _tags("capacity_tags", IN_PLACE, rule=Rule(limit=(1, None))),
    _provider("infrastructure_role_arn", str, rule=Rule(refers=ROLE)),
    _provider("propagate_tags", _KEYWORD, rule=Rule(default="NONE")),
    _provider("infrastructure_optimization.scale_in_after", int, rule=Rule(limit=(-1, 3600))),
    _provider_template("ec2_instance_profile_arn", str, rule=Rule(refers=INSTANCE_PROFILE)),
    _provider_template("network_configuration.subnets", [str], rule=UNORDERED),
    _provider_template("network_configuration.security_groups", [str], rule=UNORDERED),
    _provider_template("instance_requirements.allowed_instance_types", [str], rule=UNORDERED),
    _provider_template("capacity_option_type", _KEYWORD, "", rule=Rule(default="ON_DEMAND")),
    _provider_template("storage_configuration", {"storage_size_gib": Option(int, required=True)}),
    _provider_template("monitoring", _KEYWORD),
    _provider_template("fips_enabled", bool, ""),
    _provider_template(
        "capacity_reservations",
        {"reservation_group_arn": str, "reservation_preference": _KEYWORD},
        rule=Rule(whole=True, members={"reservationPreference": FILLED, "reservationGroupArn": _GROUP}),
    ),
    _provider_template("instance_metadata_tags_propagation", bool),
    _provider_template("local_storage_configuration.use_local_storage", bool),
    described_by=(DESCRIBE, "computeEnvironments"),
    arn="computeEnvironmentArn",
    tags=Tagging("batch", "environment_tags", "purge_environment_tags", aliases=()),
    way_out=(
        "Create one under a new name, move its job queues there, and remove this one with drain: true."
        ' "Move to new compute" in docs/batch.md has the playbook.'
    ),
)
FIELDS = {field.option: field for field in TABLE.fields}

# A change of one of these replaces the instances of an environment on EC2.
INSTANCE_OPTIONS = [field.option for field in TABLE.fields if field.update == INFRASTRUCTURE]

# These strategies try the instance types in the order given.
ORDERED_STRATEGIES = ("BEST_FIT_PROGRESSIVE_ORDERED", "SPOT_CAPACITY_OPTIMIZED_PRIORITIZED")
ORDERED_TABLE = Table(
    CREATE, *(replace(field, rule=Rule()) if field.option == "instance_types" else field for field in TABLE.fields)
)

# AWS removes these when it is sent "", which in a task means "not set".
CLEARABLE = ("image_id", "ec2_key_pair", "placement_group")

_ITSELF = "batch:compute-environment/{computeEnvironment|computeEnvironmentName}"
_ROLES = [
    passes("serviceRole", f"{RESOURCES}.spotIamFleetRole", f"{RESOURCES}.{PROVIDER}.infrastructureRoleArn"),
    passes_profile(f"{RESOURCES}.instanceRole"),
    passes_profile(f"{RESOURCES}.{PROVIDER}.instanceLaunchTemplate.ec2InstanceProfileArn"),
]
_TO_CREATE = [
    tags_at_creation("batch", _ITSELF),
    *_ROLES,
    linked_role("batch"),
    Need("eks:DescribeCluster", ["eks:cluster/{eksConfiguration.eksClusterArn}"]),
]

ENVIRONMENT = Kind(
    id="batch:compute-environment",
    noun="Batch compute environment",
    table=TABLE,
    named_by=["compute_environment_name"],
    name="computeEnvironmentName",
    describe=lambda aws, names, _parent: described(aws, TABLE, names),
    batch=DESCRIBE_LIMIT,
    listing=lambda aws, _parent: described(aws, TABLE),
    lifecycle=LIFECYCLE,
    permissions=[
        calls("batch:CreateComputeEnvironment", _ITSELF, also=_TO_CREATE, later=JOBS_AT_RISK),
        calls("batch:UpdateComputeEnvironment DeleteComputeEnvironment", _ITSELF, also=_ROLES, later=JOBS_AT_RISK),
    ],
)

EC2 = ("EC2", "SPOT")
FARGATE = ("FARGATE", "FARGATE_SPOT")
MANAGED_INSTANCES = "ECS_MANAGED_INSTANCES"


def type_of(environment: Json) -> str:
    """UNMANAGED, or the type of its compute resources."""
    return "UNMANAGED" if environment.get("type") == "UNMANAGED" else dig(environment, "computeResources.type") or ""


def on_other_platform(job: Json, environment: Json) -> bool:
    """Whether one of the two is known to be on Fargate, and the other known not to be."""
    platforms, kind = job.get("platformCapabilities"), type_of(environment)
    return bool(platforms and kind and ("FARGATE" in platforms) != (kind in FARGATE))


def image_configurations(environment: Json) -> list[Json]:
    return dig(environment, f"{RESOURCES}.ec2Configuration") or []


def pinned_by(environment: Json) -> str | None:
    """The option that chooses every image, in which case AWS ignores a request for the newest."""
    configurations = image_configurations(environment)
    if dig(environment, f"{RESOURCES}.imageId"):
        return "image_id"
    if configurations and all(item.get("imageIdOverride") for item in configurations):
        return "ec2_configuration.image_id_override"
    return None


def is_up_to_date(environment: Json) -> bool:
    """AWS tells only of its own images, and only once it has launched instances from them."""
    return {item.get("batchImageStatus") for item in image_configurations(environment)} - {None} == {"LATEST"}


def is_outdated(environment: Json) -> bool:
    return any(item.get("batchImageStatus") == "UPDATE_AVAILABLE" for item in image_configurations(environment))
