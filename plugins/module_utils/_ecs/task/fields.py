"""The options of one-off tasks, and which operation takes which."""

from __future__ import annotations

import json
from copy import deepcopy

from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import Rule, overlay
from ..._core.errors import Failure
from ..._core.input.options import Option
from ..._core.trees import Json, Options, Request, dig, pick, without
from ..._shared.references import ROLE
from ..common.launch import AWSVPC, LAUNCH_GROUPS, launch_fields
from ..common.rules import STRATEGY, STRATEGY_RULE, TAGGING, checked_strategy, on_fargate

RUN = "ecs:RunTask"
START = "ecs:StartTask"
STOP = "ecs:StopTask"

_CAPACITY = {"launchType", "capacityProviderStrategy"}
_MAX_OVERRIDES = 8192
# Without its command, a container would run the image's own, such as the web server.
COMMAND_RULE = Rule(refuses_empty=True)
_CONTAINER_RULE = Rule(members={"command": COMMAND_RULE})
OVERRIDDEN_ROLES = dict.fromkeys(("taskRoleArn", "executionRoleArn"), Rule(refers=ROLE))
_OVERRIDES_RULE = Rule(members={"containerOverrides": _CONTAINER_RULE} | OVERRIDDEN_ROLES)
_VOLUMES_RULE = Rule(members={"managedEBSVolume": Rule(members={"roleArn": Rule(refers=ROLE)})})
_ONLY_FOR_RUN = (
    "count",
    "launch_type",
    "capacity_provider_strategy",
    "platform_version",
    "placement_constraints",
    "placement_strategy",
    "client_token",
)

TABLE = Table(
    RUN,
    Field("cluster", Option(str, refuses_empty=True)),
    Field("task_definition", Option(str, refuses_empty=True)),
    Field("count", Option(int, refuses_empty=True), rule=Rule(limit=(1, 10))),
    Field("container_instances", [str], rule=Rule(limit=(1, 10)), action=START),
    Field("overrides", Option(dict, refuses_empty=True), rule=_OVERRIDES_RULE),
    Field("launch_type", str),
    Field("capacity_provider_strategy", STRATEGY, rule=STRATEGY_RULE),
    Field("platform_version", str),
    *launch_fields(),
    Field("volume_configurations", [dict], rule=_VOLUMES_RULE),
    # AWS documents fewer characters than it takes: Step Functions itself uses spaces.
    Field("started_by", str, rule=Rule(limit=(None, 128))),
    Field("group", str),
    Field("propagate_tags", str),
    Field("enable_ecs_managed_tags", bool, "enableECSManagedTags"),
    Field("enable_execute_command", bool),
    Field(
        "client_token",
        Option(str, refuses_empty=True),
        rule=Rule(pattern=(r"[!-~]{1,64}", "up to 64 ASCII characters without spaces")),
    ),
    groups=LAUNCH_GROUPS,
    tags=TAGGING,
)
STOP_OPTIONS = {"task": str, "reason": str}


def container_overrides(request: Json) -> list[Json]:
    return dig(request, "overrides.containerOverrides") or []


def inherit(request: Request, service: Json, starting: bool) -> Request:
    """The request, with what it leaves open taken from a service's launch settings."""
    inherited = pick(service, "taskDefinition", "networkConfiguration") if starting else service
    if request.keys() & _CAPACITY:
        inherited = without(inherited, *_CAPACITY)
    merged = Request(overlay(request, deepcopy(inherited)))
    if starting or (request.keys() & _CAPACITY and not on_fargate(request)):
        # Only Fargate takes these.
        if "platformVersion" not in request:
            merged.pop("platformVersion", None)
        if dig(request, f"{AWSVPC}.assignPublicIp") is None:
            (dig(merged, AWSVPC) or {}).pop("assignPublicIp", None)
    return merged


def incompatibilities(request: Json, definition: Json, judged: list[str]) -> list[str]:
    """What is at odds between a launch and its task definition."""
    containers = [item.get("name") for item in definition.get("containerDefinitions", [])]
    overridden = [item["name"] for item in container_overrides(request)]
    problems = [
        f"{option} names container '{name}', but the task definition has only {', '.join(map(str, containers))}."
        for option, names in (("overrides", overridden), ("exit_code_containers", judged))
        for name in names
        if containers and name not in containers
    ]
    mode = definition.get("networkMode")
    if mode == "awsvpc" and "networkConfiguration" not in request:
        problems.append("the task definition uses awsvpc, which needs network_configuration.")
    if mode not in ("awsvpc", None) and on_fargate(request):
        problems.append(f"Fargate needs the network mode awsvpc, but the task definition has {mode}.")
    elif mode not in ("awsvpc", None) and "networkConfiguration" in request:
        problems.append(f"network_configuration needs the network mode awsvpc, but the task definition has {mode}.")
    if definition["status"] != "ACTIVE":
        problems.append(f"the task definition is {definition['status']}. Use an ACTIVE revision.")
    return problems


def checked_launch(request: Request, options: Options) -> Request:
    """The request of a run or a start, if its members go together."""
    operation = options["operation"]
    if "taskDefinition" not in request:
        raise Failure(f"operation: {operation} needs task_definition or from_service.")
    if operation == "start":
        request = _checked_start(request, options)
    elif "containerInstances" in request:
        raise Failure("container_instances needs operation: start. With run, ECS chooses the instances.")
    if strategy := request.get("capacityProviderStrategy"):
        if "launchType" in request:
            raise Failure("give only one of launch_type and capacity_provider_strategy.")
        request["capacityProviderStrategy"] = checked_strategy(strategy, "capacity_provider_strategy")
    if on_fargate(request) and (request.get("placementConstraints") or request.get("placementStrategy")):
        raise Failure("Fargate takes no placement_constraints or placement_strategy.")
    if request.get("propagateTags") == "SERVICE":
        raise Failure("propagate_tags cannot be SERVICE, since a one-off task has none.")
    if dig(request, AWSVPC) and not dig(request, f"{AWSVPC}.subnets"):
        raise Failure("network_configuration needs subnets.")
    check_overrides(request.get("overrides", {}))
    return request


def check_overrides(overrides: Json) -> None:
    size = len(json.dumps(overrides, separators=(",", ":"), ensure_ascii=False))
    if size > _MAX_OVERRIDES:
        raise Failure(f"overrides must have at most {_MAX_OVERRIDES} characters as JSON, not {size}.")
    if not all(override.get("name") for override in overrides.get("containerOverrides", [])):
        raise Failure("each item of overrides.containerOverrides needs the name of its container.")


def _checked_start(request: Request, options: Options) -> Request:
    if "containerInstances" not in request:
        raise Failure("operation: start needs container_instances.")
    # These say only what a start does anyway.
    implied = {"count": request.get("count") == 1, "launch_type": request.get("launchType") == "EC2"}
    if others := [name for name in _ONLY_FOR_RUN if options.get(name) and not implied.get(name)]:
        raise Failure(f"only operation: run takes {' and '.join(others)}. A start puts one task on each instance.")
    return without(request, *(field.path for field in TABLE.fields if field.option in _ONLY_FOR_RUN))
