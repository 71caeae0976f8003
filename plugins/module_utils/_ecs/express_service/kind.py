"""The kind "ECS Express service". AWS's model and users' reports disagree about its defaults, so no field has one."""

from __future__ import annotations

from functools import partial

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import UNORDERED, Rule
from ..._core.errors import KnownError
from ..._core.iam.facts import Need, calls, linked_role, passes, tags_at_creation
from ..._core.input.options import Option, Text
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Json, Live, dig, given, without
from ..._shared.commands import as_command
from ..._shared.containers import CONTAINER_MEMBERS, ENVIRONMENT
from ..._shared.references import ROLE
from ..._shared.variables import as_variables
from ..cluster.kind import CLUSTER, NO_CLUSTER
from ..common.rules import NAME_RULE, TAGGING, TO_TASK_DEFINITION
from ..service.kind import SERVICE, WHY_A_ROLLOUT_FAILED
from ..task_definition.kind import in_units

CREATE, UPDATE, DELETE, DESCRIBE = (
    "ecs:CreateExpressGatewayService",
    "ecs:UpdateExpressGatewayService",
    "ecs:DeleteExpressGatewayService",
    "ecs:DescribeExpressGatewayService",
)
# Our own member of a described one: the security groups that ECS has added to those of the user.
MANAGED_GROUPS = "managedSecurityGroups"
GROUPS = "networkConfiguration.securityGroups"
# The options from which ECS makes a task definition. One of the user's own takes their place.
MAKE_A_DEFINITION = ("primary_container", "execution_role_arn", "task_role_arn", "cpu", "memory", "cpu_architecture")
_MISSING = (
    KnownError("ResourceNotFoundException"),
    KnownError("InvalidParameterException", "Resource not found"),
    NO_CLUSTER,
)
_ARN = "ecs:service/{cluster=default}/{serviceName|serviceArn}"


def configuration_of(service: Json) -> Json:
    """The newest. During a deployment, the one that it replaces is active too."""
    return max(service.get("activeConfigurations", []), key=lambda one: str(one.get("createdAt", "")), default={})


def as_request(service: Json) -> Json:
    """The live service in the shape of its create request."""
    request = service | without(configuration_of(service), "createdAt")
    if groups := dig(request, GROUPS):
        own = [group for group in groups if group not in service.get(MANAGED_GROUPS, [])]
        request["networkConfiguration"] = request["networkConfiguration"] | {"securityGroups": own}
    return request | given(cluster=name_of(service.get("cluster", "")) or None)


_field = partial(Field, update=UPDATE)
_ROLE = Rule(refers=ROLE)
_COUNT = Option(int, refuses_empty=True)

TABLE = Table(
    CREATE,
    Field(
        "name",
        Option(str, required=True, aliases=("service_name",)),
        "serviceName",
        rule=NAME_RULE,
        compared=False,
        encode=name_of,
    ),
    Field("cluster", str, compared=False),
    Field("infrastructure_role_arn", str, rule=_ROLE, required=True),
    _field("execution_role_arn", str, rule=_ROLE),
    _field("task_role_arn", str, rule=_ROLE),
    _field("primary_container.image", Option(str, refuses_empty=True), rule=CONTAINER_MEMBERS["image"]),
    _field("primary_container.container_port", int, rule=Rule(limit=(1, 65535))),
    _field("primary_container.command", Option([Text], prepare=partial(as_command, where="primary_container.command"))),
    _field("primary_container.environment", Option([dict], prepare=as_variables), rule=ENVIRONMENT),
    _field(
        "primary_container.secrets",
        Option([dict], prepare=partial(as_variables, where="secrets", member="valueFrom")),
        rule=UNORDERED,
    ),
    _field("primary_container.aws_logs_configuration", {"log_group": str, "log_stream_prefix": str}),
    _field("primary_container.repository_credentials", {"credentials_parameter": str}),
    _field("cpu", str, encode=partial(in_units, "cpu", "vCPU")),
    _field("memory", str, encode=partial(in_units, "memory", "GB")),
    _field("cpu_architecture", str),
    _field(
        "task_definition",
        Option(str, aliases=("task_definition_arn",), refuses_empty=True),
        "taskDefinitionArn",
        rule=Rule(refers=TO_TASK_DEFINITION),
        decode=name_of,
    ),
    _field("health_check_path", str, rule=Rule(pattern=(r"/.*", "a path that begins with a slash"))),
    _field("network_configuration.subnets", [str], rule=Rule(unordered=True, limit=(1, None))),
    _field("network_configuration.security_groups", [str], rule=UNORDERED),
    _field("scaling_target.min_task_count", _COUNT, rule=Rule(limit=(0, None))),
    _field("scaling_target.max_task_count", _COUNT, rule=Rule(limit=(0, None))),
    _field("scaling_target.auto_scaling_metric", str),
    _field("scaling_target.auto_scaling_target_value", int, rule=Rule(limit=(1, None))),
    described_by=(DESCRIBE, "service"),
    arn="serviceArn",
    tags=TAGGING,
    view=as_request,
)


def _describe(aws: Reader, names: list[str], cluster: str) -> list[Live]:
    arn = SERVICE.new_arn(aws, name_of(names[0]), cluster)
    reply = aws.find(DESCRIBE, {"serviceArn": arn, "include": ["TAGS"]}, *_MISSING)
    if reply is None:
        return []
    service = reply["service"]
    groups = tuple(sorted(dig(configuration_of(service), GROUPS) or []))
    return [service | {MANAGED_GROUPS: aws.remembered((MANAGED_GROUPS, groups), partial(_managed, aws, groups))}]


def _managed(aws: Reader, groups: tuple[str, ...]) -> list[str]:
    filters = [{"Name": "group-id", "Values": list(groups)}, {"Name": "tag:AmazonECSManaged", "Values": ["true"]}]
    found = aws.items("ec2:DescribeSecurityGroups", {"Filters": filters}, "SecurityGroups") if groups else ()
    return [group["GroupId"] for group in found]


_WHILE_WAITING = f"{DESCRIBE} DescribeServices ec2:DescribeSecurityGroups {WHY_A_ROLLOUT_FAILED}"
_PASSES = [
    passes("infrastructureRoleArn", "executionRoleArn", "taskRoleArn"),
    passes("seen.taskRoleArn", "seen.executionRoleArn"),
    # ECS registers the revision in the caller's name.
    Need("ecs:RegisterTaskDefinition", ["ecs:task-definition/*"]),
]

EXPRESS_SERVICE = Kind(
    id="ecs:express-service",
    noun="ECS Express service",
    table=TABLE,
    named_by=("cluster", "name"),
    parent=CLUSTER,
    name="serviceName",
    arn_path="service/{parent}/{name}",
    describe=_describe,
    listing=lambda aws, cluster: [
        one["serviceName"] for one in SERVICE.all(aws, cluster) if SERVICE.made_by_aws(aws, one)
    ],
    lifecycle=Lifecycle(
        leaving=("DRAINING",),
        gone=("INACTIVE",),
        races=(*SERVICE.lifecycle.races, *_MISSING),
        status=lambda service: dig(service, "status.statusCode") or "",
        reason=lambda service: dig(service, "status.statusReason") or "",
    ),
    permissions=[
        calls(CREATE, _ARN, also=[tags_at_creation("ecs", _ARN), linked_role("ecs"), *_PASSES], later=_WHILE_WAITING),
        calls(UPDATE, _ARN, also=_PASSES, later=_WHILE_WAITING),
        calls(f"{DESCRIBE} {DELETE}", _ARN, later=_WHILE_WAITING),
    ],
)
