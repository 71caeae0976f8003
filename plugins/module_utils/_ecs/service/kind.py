"""The kind "ECS service"."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import UNORDERED, Rule
from ..._core.compare.tags import STACK_TAG, tags_of
from ..._core.errors import KnownError
from ..._core.iam.facts import calls, passes, tags_at_creation
from ..._core.input.options import Option, Raw
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Json, Live, dig
from ..._shared.references import FUNCTION, ROLE, ROLE_OR_NAME
from ..cluster.kind import CLUSTER, NO_CLUSTER, describe
from ..common.launch import LAUNCH_GROUPS, launch_fields
from ..common.rules import (
    DEFINITION_ROLES,
    NAME_RULE,
    STRATEGY,
    STRATEGY_RULE,
    TAGGING,
    TO_TASK_DEFINITION,
    WHY_TASKS_STOPPED,
)
from .attachments import ATTACHMENT_FIELDS, DEPLOYMENT
from .reading import LOOKED_UP, as_request

# The kind of change that leaves running tasks alone.
SETTING = "setting"
CONFIGURATION = "deploymentConfiguration"
PROVIDERS = "capacityProviderStrategy"

_MINUTES = Rule(limit=(0, 1440))
_OFF = {"enable": False, "rollback": False}
_THRESHOLD = Rule(default={"type": "BOUNDED_PERCENT", "value": 50})
EARLY_SUCCESS_DEFAULTS = {"healthyPercent": 100, "sourceServiceRevisionCleanup": "BLOCKING"}


_DEPLOYMENT_FIELDS = (
    Field("deployment_configuration.maximum_percent", int, update=SETTING, rule=Rule(limit=(100, None)), initial=200),
    Field(
        "deployment_configuration.minimum_healthy_percent", int, update=SETTING, rule=Rule(limit=(0, 100)), initial=100
    ),
    Field(
        "deployment_configuration.deployment_circuit_breaker",
        {
            "enable": bool,
            "rollback": bool,
            "reset_on_healthy_task": bool,
            "threshold_configuration": {"type": str, "value": int},
        },
        update=SETTING,
        rule=Rule(members={"resetOnHealthyTask": Rule(default=True), "thresholdConfiguration": _THRESHOLD}),
        cleared=_OFF,
    ),
    Field(
        "deployment_configuration.alarms",
        {"alarm_names": [str], "enable": bool, "rollback": bool},
        update=SETTING,
        rule=Rule(members={"alarmNames": UNORDERED}),
        cleared={"alarmNames": [], **_OFF},
    ),
    Field("deployment_configuration.strategy", str, update=SETTING, rule=Rule(default="ROLLING")),
    Field("deployment_configuration.bake_time_in_minutes", int, update=SETTING, rule=_MINUTES),
    Field(
        "deployment_configuration.lifecycle_hooks",
        [
            {
                "target_type": str,
                "hook_target_arn": str,
                "role_arn": str,
                "lifecycle_stages": [str],
                "hook_details": dict,
                "timeout_configuration": {"timeout_in_minutes": int, "action": str},
            }
        ],
        update=SETTING,
        rule=Rule(
            unordered=True,
            members={
                "targetType": Rule(default="AWS_LAMBDA"),
                "hookTargetArn": Rule(refers=FUNCTION),
                "roleArn": Rule(refers=ROLE),
                "lifecycleStages": UNORDERED,
                "timeoutConfiguration": Rule(
                    members={"timeoutInMinutes": Rule(default=1440), "action": Rule(default="ROLLBACK")}
                ),
            },
        ),
    ),
    Field(
        "deployment_configuration.linear_configuration",
        {"step_percent": float, "step_bake_time_in_minutes": int},
        update=SETTING,
        rule=Rule(members={"stepPercent": Rule(limit=(3, 100)), "stepBakeTimeInMinutes": _MINUTES}),
        cleared={"stepPercent": 10.0, "stepBakeTimeInMinutes": 6},
    ),
    Field(
        "deployment_configuration.canary_configuration",
        {"canary_percent": float, "canary_bake_time_in_minutes": int},
        update=SETTING,
        rule=Rule(members={"canaryPercent": Rule(limit=(0.1, 100)), "canaryBakeTimeInMinutes": _MINUTES}),
        cleared={"canaryPercent": 5.0, "canaryBakeTimeInMinutes": 10},
    ),
    Field(
        "deployment_configuration.early_success_criteria",
        {"enable": bool, "healthy_percent": int, "source_service_revision_cleanup": str},
        update=SETTING,
        rule=Rule(members={name: Rule(default=value) for name, value in EARLY_SUCCESS_DEFAULTS.items()}),
        cleared={"enable": False},
    ),
)

TABLE = Table(
    "ecs:CreateService",
    Field(
        "name",
        Option(str, required=True, aliases=("service",)),
        "serviceName",
        rule=NAME_RULE,
        compared=False,
        encode=name_of,
    ),
    Field("cluster", str, compared=False),
    Field("client_token", str, rule=Rule(limit=(None, 36)), compared=False),
    Field("launch_type", str),
    Field("scheduling_strategy", str, rule=Rule(default="REPLICA")),
    Field("role", str, rule=Rule(refers=ROLE_OR_NAME)),
    Field(
        "task_definition",
        Option(str, refuses_empty=True),
        update=DEPLOYMENT,
        rule=Rule(refers=TO_TASK_DEFINITION),
        decode=name_of,
    ),
    Field(
        "desired_count",
        Option(int, refuses_empty=True),
        update=SETTING,
        rule=Rule(limit=(0, None)),
        moves_by_itself=True,
    ),
    Field("capacity_provider_strategy", STRATEGY, update=DEPLOYMENT, rule=STRATEGY_RULE),
    Field("platform_version", str, update=DEPLOYMENT, rule=Rule(default="LATEST"), encode=str.upper),
    *(field for field in launch_fields(DEPLOYMENT) if field.option.startswith("network_")),
    *(field for field in launch_fields(SETTING) if field.option.startswith("placement_")),
    *ATTACHMENT_FIELDS,
    Field(
        "monitoring",
        {"metric_configurations": [{"metric_names": [str], "resolution_seconds": int}]},
        update=DEPLOYMENT,
        rule=Rule(members={"metricConfigurations": Rule(unordered=True, members={"metricNames": UNORDERED})}),
        cleared={"metricConfigurations": []},
    ),
    Field("deployment_controller.type", str, update=SETTING, rule=Rule(default="ECS")),
    *_DEPLOYMENT_FIELDS,
    Field("availability_zone_rebalancing", Raw, update=SETTING, rule=Rule(default="DISABLED"), initial="ENABLED"),
    Field("health_check_grace_period_seconds", int, update=SETTING, rule=Rule(default=0, limit=(0, 2**31 - 1))),
    Field("enable_ecs_managed_tags", bool, "enableECSManagedTags", SETTING),
    Field("propagate_tags", str, update=SETTING, rule=Rule(default="NONE")),
    Field("enable_execute_command", bool, update=SETTING),
    groups=LAUNCH_GROUPS,
    described_by=("ecs:DescribeServices", "services"),
    arn="serviceArn",
    tags=TAGGING,
    view=as_request,
)

# Our own status, for a service on which the task's write was already rolled back or replaced, and so will never show.
OVERTAKEN = "overtaken"
WHY_A_ROLLOUT_FAILED = (
    f"ecs:ListServiceDeployments DescribeServiceDeployments DescribeServiceRevisions ListTasks {WHY_TASKS_STOPPED}"
    " elbv2:DescribeTargetHealth"
)
_SERVICE = "ecs:service/{cluster=default}/{service|serviceName|services|serviceArn=*}"
# A request about a deployment or a revision may name it by its ARN alone.
_ITS_SERVICE, _DEPLOYMENTS, _REVISIONS = (
    f"ecs:{kind}/{{cluster|seen.clusterArn=*}}/{{service|serviceName|services|seen.serviceName=*}}{rest}"
    for kind, rest in (("service", ""), ("service-deployment", "/*"), ("service-revision", "/*"))
)
_ROLES = passes(
    "role",
    "volumeConfigurations.managedEBSVolume.roleArn",
    "vpcLatticeConfigurations.roleArn",
    "loadBalancers.advancedConfiguration.roleArn",
    "deploymentConfiguration.lifecycleHooks.roleArn",
    "serviceConnectConfiguration.services.tls.roleArn",
)


def is_active(service: Json) -> bool:
    return service.get("status") not in ("DRAINING", "INACTIVE")


def has_short_arn(service: Json) -> bool:
    """An old ARN lacks the cluster's name, and ECS does not tag such a service."""
    return service.get("serviceArn", "").count("/") == 1


def _describe(aws: Reader, names: list[str], cluster: str) -> list[Live]:
    params = {"cluster": cluster, "services": names, "include": ["TAGS"]}
    return describe(aws, "ecs:DescribeServices", params, "services", NO_CLUSTER)


def listed_services(aws: Reader, cluster: str, *missing: KnownError) -> Iterator[str]:
    return aws.items("ecs:ListServices", {"cluster": cluster, "maxResults": 100}, "serviceArns", *missing)


SERVICE = Kind(
    id="ecs:service",
    noun="ECS service",
    table=TABLE,
    named_by=("cluster", "name"),
    parent=CLUSTER,
    name="serviceName",
    arn_path="service/{parent}/{name}",
    describe=_describe,
    batch=10,
    listing=lambda aws, cluster: listed_services(aws, cluster, NO_CLUSTER),
    lifecycle=Lifecycle(
        busy=(OVERTAKEN,),
        leaving=("DRAINING",),
        gone=("INACTIVE",),
        races=(
            KnownError("InvalidParameterException", "not idempotent"),
            KnownError("ServiceNotFoundException"),
            KnownError("ServiceNotActiveException"),
            NO_CLUSTER,
        ),
        status=lambda service: OVERTAKEN if dig(service, f"{LOOKED_UP}.{OVERTAKEN}") else service.get("status", ""),
    ),
    permissions=[
        calls("ecs:DescribeServices", _SERVICE, later=WHY_A_ROLLOUT_FAILED),
        calls("ecs:DeleteService ListServiceDeployments", _SERVICE),
        calls(
            "ecs:CreateService UpdateService",
            _SERVICE,
            also=[tags_at_creation("ecs", _SERVICE), DEFINITION_ROLES, _ROLES],
            later=f"ecs:DescribeServices {WHY_A_ROLLOUT_FAILED}",
        ),
        calls(
            "ecs:DescribeServiceDeployments StopServiceDeployment ContinueServiceDeployment", _ITS_SERVICE, _DEPLOYMENTS
        ),
        calls("ecs:DescribeServiceRevisions", _ITS_SERVICE, _REVISIONS),
    ],
    # The service behind an Express service.
    made_by_aws=lambda _aws, service: service.get("resourceManagementType") == "ECS",
    mark=lambda service: None if has_short_arn(service) else tags_of(service).get(STACK_TAG, ""),
)
