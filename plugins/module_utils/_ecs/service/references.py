"""Checks, before a write, that a service fits the cluster, the task definition and the target groups that it names."""

from __future__ import annotations

from ..._core.aws.arns import is_arn, name_of
from ..._core.compare.plan import Plan
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.names import suggestion
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, dig
from ..cluster.kind import require_cluster
from ..common.launch import AWSVPC
from ..common.rules import on_fargate
from ..task_definition.kind import require_definition
from .attachments import CONNECT
from .kind import PROVIDERS

_NO_TARGET_GROUP = KnownError("TargetGroupNotFound")
# The options that must fit the task definition.
_FITTED = {
    "task_definition",
    "network_configuration",
    "capacity_provider_strategy",
    "load_balancers",
    "service_registries",
    "service_connect_configuration",
    "vpc_lattice_configurations",
    "gateway_connectors",
    "volume_configurations",
}


def check_cluster(task: Task, cluster: str, request: Json) -> None:
    with task.advisory("check the cluster"):
        default = dig(require_cluster(task, cluster), "defaultCapacityProviderStrategy")
        if default and "launchType" not in request and request.get(PROVIDERS) == []:
            raise Failure("an empty capacity_provider_strategy needs launch_type, or the cluster's default applies.")


def check_deployment(task: Task, service: Json, plan: Plan, definition: Json | None) -> None:
    """`definition` is what a bare family was found to mean."""
    if (reference := service.get("taskDefinition")) and not _FITTED.isdisjoint(plan.after):
        with task.advisory("check the task definition"):
            if not definition and ":" in name_of(reference):
                definition = require_definition(task, reference)
            status = (definition or {}).get("status", "ACTIVE")
            if status != "ACTIVE" and "task_definition" in plan.after:
                raise Failure(f"task definition '{reference}' is {status}, so it cannot be deployed.")
            if definition:
                check_definition(service, definition)
    if plan.sets.get("loadBalancers"):
        with task.advisory("check the target groups"):
            check_target_groups(task, service)


def check_definition(service: Json, definition: Json) -> None:
    """`service` is as it would be after the write, in the shape of the create request."""
    what = f"task definition '{name_of(service['taskDefinition'])}'"
    mode = definition.get("networkMode")
    if mode == "awsvpc" and not dig(service, AWSVPC):
        raise Failure(f"{what} has the network mode awsvpc, which needs network_configuration.")
    if mode not in (None, "awsvpc") and (dig(service, AWSVPC) or on_fargate(service)):
        needs = "Fargate" if on_fargate(service) else "network_configuration"
        raise Failure(f"{needs} needs the network mode awsvpc, but {what} has {mode}.")
    if mode and on_fargate(service) and not (definition.get("cpu") and definition.get("memory")):
        raise Failure(f"Fargate needs cpu and memory for the whole task, which {what} lacks.")
    at_launch = [volume.get("name", "") for volume in definition.get("volumes", []) if volume.get("configuredAtLaunch")]
    for name in (item.get("name") for item in service.get("volumeConfigurations", [])):
        if "volumes" in definition and name not in at_launch:
            raise Failure(
                f"volume_configurations names '{name}', but {what} has no such volume with configuredAtLaunch."
            )
    ports = {item.get("name"): item.get("portMappings", []) for item in definition.get("containerDefinitions", [])}
    if not ports or None in ports:
        return
    for option, member in (("load_balancers", "loadBalancers"), ("service_registries", "serviceRegistries")):
        for target in service.get(member, []):
            _check_port(option, target, ports, what)
    names = [mapping["name"] for mappings in ports.values() for mapping in mappings if "name" in mapping]
    for option, users in (
        ("service_connect_configuration", dig(service, f"{CONNECT}.enabled") and dig(service, f"{CONNECT}.services")),
        ("vpc_lattice_configurations", service.get("vpcLatticeConfigurations")),
        ("gateway_connectors", service.get("gatewayConnectors")),
    ):
        for name in (user["portName"] for user in users or [] if "portName" in user):
            if name not in names:
                raise Failure(f"{option} names the port '{name}', which {what} lacks.{suggestion(name, names)}")


def _check_port(option: str, target: Json, ports: Json, what: str) -> None:
    name, port = target.get("containerName"), target.get("containerPort")
    if name and name not in ports:
        raise Failure(f"{option} names the container '{name}', which {what} lacks.{suggestion(name, ports)}")
    # A mapping of a range has no containerPort.
    if name and port and not any(mapping.get("containerPort", port) == port for mapping in ports[name]):
        raise Failure(f"{option} names port {port}, which container '{name}' of {what} does not map.")


def check_target_groups(task: Task, service: Json) -> None:
    wanted = "ip" if dig(service, AWSVPC) else "instance"
    for arn in dict.fromkeys(
        item["targetGroupArn"] for item in service["loadBalancers"] if is_arn(item.get("targetGroupArn", ""))
    ):
        if PLACEHOLDER in arn:
            continue
        params = {"TargetGroupArns": [arn]}
        group = task.aws.first("elbv2:DescribeTargetGroups", params, "TargetGroups", _NO_TARGET_GROUP)
        # In a real run ECS has the last word, since a new target group takes a while to show.
        if group is None and task.context.check_mode:
            task.fail_or_warn(f"target group {arn} does not exist yet. A real run needs it.")
        if (kind := dig(group, "TargetType") or wanted) != wanted:
            mode = "with" if wanted == "ip" else "without"
            raise Failure(f"target group {arn} has the target type {kind}. Tasks {mode} awsvpc need {wanted}.")
