"""The kind "ECS capacity provider"."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.references import Reference
from ..._core.compare.rules import NAME_OR_ARN, UNORDERED, Rule
from ..._core.errors import KnownError
from ..._core.iam.facts import calls, linked_role, passes, passes_profile, tags_at_creation
from ..._core.input.options import Option, OptionType
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Json, Live
from ..._shared.references import INSTANCE_PROFILE, RESOURCE_GROUP, ROLE
from ..common.rules import BUILT_IN, TAGGING, TO_CLUSTER

UPDATE = "ecs:UpdateCapacityProvider"
GROUP = "autoScalingGroupProvider"
MANAGED = "managedInstancesProvider"
NETWORK = f"{MANAGED}.instanceLaunchTemplate.networkConfiguration"
# The option of each kind of provider.
KINDS = {GROUP: "auto_scaling_group_provider", MANAGED: "managed_instances_provider"}
SCALING_DEFAULTS = {
    "status": "DISABLED",
    "targetCapacity": 100,
    "minimumScalingStepSize": 1,
    "maximumScalingStepSize": 10000,
    "instanceWarmupPeriod": 300,
}

_SCALING_GROUP = Reference("autoscaling:group", "Auto Scaling group")
_NAME = (
    r"(?!(?i:aws|ecs|fargate))[A-Za-z0-9_-]{1,255}",
    "up to 255 letters, digits, hyphens and underscores that do not begin with aws, ecs or fargate",
)
_REQUIREMENT_SETS = (
    "cpuManufacturers",
    "excludedInstanceTypes",
    "allowedInstanceTypes",
    "instanceGenerations",
    "localStorageTypes",
    "acceleratorTypes",
    "acceleratorManufacturers",
    "acceleratorNames",
)


def _as_switch(value: Any) -> Any:
    return {"true": "ENABLED", "false": "DISABLED"}.get(str(value).lower(), value)


_SWITCH = Option(str, prepare=_as_switch)


def _group(option: str, kind: OptionType, update: str = UPDATE, **more: Any) -> Field:
    return Field(f"{KINDS[GROUP]}.{option}", kind, update=update, **more)


def _managed(option: str, kind: OptionType, update: str = UPDATE, **more: Any) -> Field:
    return Field(f"{KINDS[MANAGED]}.{option}", kind, update=update, **more)


def _template(option: str, kind: OptionType, update: str = UPDATE, **more: Any) -> Field:
    return _managed(f"instance_launch_template.{option}", kind, update, **more)


TABLE = Table(
    "ecs:CreateCapacityProvider",
    Field("name", Option(str, required=True), rule=Rule(pattern=_NAME), compared=False, encode=name_of),
    Field("cluster", str, rule=replace(NAME_OR_ARN, refers=TO_CLUSTER)),
    _group("auto_scaling_group_arn", str, update="", rule=replace(NAME_OR_ARN, refers=_SCALING_GROUP)),
    _group(
        "managed_scaling",
        {
            "status": _SWITCH,
            "target_capacity": int,
            "minimum_scaling_step_size": int,
            "maximum_scaling_step_size": int,
            "instance_warmup_period": int,
        },
        rule=Rule(members={name: Rule(default=value) for name, value in SCALING_DEFAULTS.items()}),
        cleared={},
    ),
    _group("managed_termination_protection", _SWITCH, rule=Rule(default="DISABLED")),
    _group("managed_draining", _SWITCH),
    _managed("infrastructure_role_arn", str, rule=Rule(refers=ROLE)),
    _template("ec2_instance_profile_arn", str, rule=Rule(refers=INSTANCE_PROFILE)),
    _template("network_configuration.subnets", [str], rule=Rule(unordered=True, limit=(1, None))),
    _template("network_configuration.security_groups", [str], rule=UNORDERED),
    _template(
        "storage_configuration",
        {"storage_size_gib": int, "volume_type": str, "iops": int, "throughput_mibps": int},
        cleared={},
    ),
    _template("local_storage_configuration.use_local_storage", bool),
    _template("monitoring", str, rule=Rule(default="BASIC")),
    _template("instance_metadata_tags_propagation", bool, rule=Rule(default=True)),
    _template(
        "instance_requirements", dict, rule=Rule(members=dict.fromkeys(_REQUIREMENT_SETS, UNORDERED)), cleared={}
    ),
    _template(
        "capacity_reservations",
        {"reservation_group_arn": str, "reservation_preference": str},
        rule=Rule(members={"reservationGroupArn": Rule(refers=RESOURCE_GROUP)}),
        cleared={},
    ),
    _template("capacity_option_type", str, update="", rule=Rule(default="ON_DEMAND")),
    _template("fips_enabled", bool, update=""),
    _template("nitro_enclaves_enabled", bool, update=""),
    _managed("propagate_tags", str),
    _managed("infrastructure_optimization.scale_in_after", int, rule=Rule(limit=(-1, 3600))),
    _managed("auto_repair_configuration.actions_status", _SWITCH),
    described_by=("ecs:DescribeCapacityProviders", "capacityProviders"),
    arn="capacityProviderArn",
    tags=TAGGING,
)

_PROVIDER = "ecs:capacity-provider/{name|capacityProvider|capacityProviders=*}"


def _describe(aws: Reader, params: Json) -> Iterator[Live]:
    return aws.items("ecs:DescribeCapacityProviders", params | {"include": ["TAGS"]}, "capacityProviders")


def _status(provider: Live) -> str:
    """The state of its last operation, unless that is complete. A group's provider is ready once created."""
    status, update = provider.get("status", ""), provider.get("updateStatus", "")
    at_rest = not update or update.endswith("_COMPLETE") or (GROUP in provider and update == "CREATE_IN_PROGRESS")
    return status if at_rest or status == "INACTIVE" else update


PROVIDER = Kind(
    id="ecs:capacity-provider",
    noun="ECS capacity provider",
    table=TABLE,
    named_by=["name"],
    name="name",
    describe=lambda aws, names, _parent: _describe(aws, {"capacityProviders": names}),
    batch=100,
    listing=lambda aws, _parent: _describe(aws, {}),
    lifecycle=Lifecycle(
        busy=["PROVISIONING", "CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS"],
        leaving=["DEPROVISIONING", "DELETE_IN_PROGRESS"],
        gone=["INACTIVE"],
        failed=["CREATE_FAILED", "UPDATE_FAILED"],
        delete_failed=["DELETE_FAILED"],
        races=(KnownError("ClientException", "already exists"), KnownError("ClientException", "does not exist")),
        status=_status,
        reason=lambda provider: provider.get("updateStatusReason", ""),
    ),
    permissions=[
        calls("ecs:DescribeCapacityProviders DeleteCapacityProvider", _PROVIDER),
        calls(
            "ecs:CreateCapacityProvider UpdateCapacityProvider",
            _PROVIDER,
            also=[
                tags_at_creation("ecs", _PROVIDER),
                passes(f"{MANAGED}.infrastructureRoleArn"),
                passes_profile(f"{MANAGED}.instanceLaunchTemplate.ec2InstanceProfileArn"),
                linked_role("ecs-compute", when=MANAGED),
            ],
        ),
    ],
    made_by_aws=lambda _aws, provider: provider["name"] in BUILT_IN,
)


def managed_providers(aws: Reader, names: Iterable[str]) -> list[Live]:
    """The Managed Instances providers among these. Each belongs to one cluster until it is deleted."""
    providers = PROVIDER.find_many(aws, [name for name in names if name not in BUILT_IN]).values()
    return [item for item in providers if item.get("type") == "MANAGED_INSTANCES" or MANAGED in item]
