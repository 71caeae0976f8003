"""From a task's options, and the service that it borrows from, to what the schedule should hold."""

from __future__ import annotations

import json

from ..._core.errors import Failure
from ..._core.trees import Json, Live, Options, Request, dig, given, put, without
from ..common.launch import AWSVPC
from ..common.strategy import checked_strategy
from .kind import ECS, LAUNCH_TYPE, NETWORK, OVERRIDES, PLATFORM, PROVIDERS, REMOVABLE, TABLE

_MAX_OVERRIDES = 8192


def schedule_request(options: Options) -> Request:
    """A member that is to be removed is ""."""
    removed = [name for name in REMOVABLE if options.get(name, "").lower() == "none"]
    request = TABLE.request(without(options, *removed))
    for field in TABLE.fields:
        if field.option in removed:
            put(request, field.path, "")
    if strategy := dig(request, PROVIDERS):
        if dig(request, LAUNCH_TYPE):
            raise Failure("give only one of launch_type and capacity_provider_strategy.")
        put(request, PROVIDERS, checked_strategy(strategy, "capacity_provider_strategy"))
        put(request, LAUNCH_TYPE, "")
    elif dig(request, LAUNCH_TYPE):
        put(request, PROVIDERS, [])
    if dig(request, f"{ECS}.PropagateTags") not in (None, "", "TASK_DEFINITION"):
        raise Failure("propagate_tags must be TASK_DEFINITION or NONE.")
    _check_overrides(request.get(OVERRIDES, {}))
    return request


def with_removals(request: Request, options: Options, current: Live | None) -> Request:
    """Marks what goes with the network, and what a schedule that leaves Fargate cannot keep."""
    paths = []
    if dig(request, LAUNCH_TYPE) in ("EC2", "EXTERNAL"):
        paths += [PLATFORM, f"{NETWORK}.AssignPublicIp"]
    if options.get("network_configuration") == {}:
        put(request, NETWORK, {"Subnets": [], "SecurityGroups": []})
        paths += [f"{NETWORK}.AssignPublicIp"]
    for path in paths:
        if dig(request, path) is None and dig(current, path):
            put(request, path, "")
    return request


def over_service(options: Options, launch: Json) -> Options:
    """The task's options, laid over what a service launches its tasks with."""
    borrowed = given(task_definition=launch.get("taskDefinition"))
    if "launch_type" not in options and "capacity_provider_strategy" not in options:
        strategy = launch.get("capacityProviderStrategy")
        borrowed |= given(capacity_provider_strategy=strategy, launch_type=launch.get("launchType"))
    may_be_fargate = (borrowed | options).get("launch_type", "").upper() not in ("EC2", "EXTERNAL")
    if may_be_fargate:
        borrowed |= given(platform_version=launch.get("platformVersion"))
    if (network := dig(launch, AWSVPC)) and options.get("network_configuration") != {}:
        own = {
            "subnets": network["subnets"],
            "security_groups": network.get("securityGroups", []),
            "assign_public_ip": may_be_fargate and network.get("assignPublicIp") == "ENABLED",
        }
        options = options | {"network_configuration": own | options.get("network_configuration", {})}
    return Options(borrowed | options)


def _check_overrides(overrides: Json) -> None:
    size = len(json.dumps(overrides, separators=(",", ":"), ensure_ascii=False))
    if size > _MAX_OVERRIDES:
        raise Failure(f"overrides must have at most {_MAX_OVERRIDES} characters as JSON, not {size}.")
    if not all(override.get("name") for override in overrides.get("containerOverrides", [])):
        raise Failure("each item of overrides.containerOverrides needs the name of its container.")
