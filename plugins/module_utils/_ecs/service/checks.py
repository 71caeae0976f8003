"""What ECS demands of a service's options together, checked before anything is written."""

from __future__ import annotations

from collections.abc import Collection

from ..._core.aws.arns import name_of
from ..._core.errors import Failure
from ..._core.trees import Json, dig
from ..common.launch import AWSVPC
from ..common.rules import on_fargate
from .kind import CONFIGURATION, PROVIDERS, has_short_arn
from .reading import controller_of

REBALANCING = "availabilityZoneRebalancing"


def rebalancing_obstacle(service: Json) -> str | None:
    """What keeps a service from availability zone rebalancing."""
    expressions = [item.get("expression", "") for item in service.get("placementConstraints", [])]
    obstacles = {
        "the DAEMON scheduling strategy": service.get("schedulingStrategy") == "DAEMON",
        "a maximum_percent of 100": dig(service, f"{CONFIGURATION}.maximumPercent") == 100,
        "launch_type EXTERNAL": service.get("launchType") == "EXTERNAL",
        "a Classic Load Balancer": any(
            "loadBalancerName" in item and "targetGroupArn" not in item for item in service.get("loadBalancers", [])
        ),
        "a placement constraint on the zone": any("attribute:ecs.availability-zone" in text for text in expressions),
    }
    return next((obstacle for obstacle, applies in obstacles.items() if applies), None)


def check_options(request: Json) -> None:
    """The rules that hold whatever the live service is."""
    if request.get("launchType") and request.get(PROVIDERS):
        raise Failure("launch_type and capacity_provider_strategy exclude each other.")
    for index, balancer in enumerate(request.get("loadBalancers", [])):
        if ("targetGroupArn" in balancer) == ("loadBalancerName" in balancer):
            raise Failure(f"load_balancers[{index}] needs either target_group_arn or load_balancer_name.")


def check_creation(desired: Json) -> None:
    if controller_of(desired) == "EXTERNAL":
        if desired.get("taskDefinition") or desired.get("loadBalancers"):
            raise Failure("under the EXTERNAL controller, task_definition and load_balancers belong to task sets.")
        return
    if controller_of(desired) == "CODE_DEPLOY" and not desired.get("loadBalancers"):
        raise Failure("it does not exist, and creating it under the CODE_DEPLOY controller needs load_balancers.")
    if "taskDefinition" not in desired:
        raise Failure("it does not exist, and creating it needs task_definition.")
    if desired.get("launchType") == "FARGATE" and not dig(desired, AWSVPC):
        raise Failure("it does not exist, and creating it with launch_type FARGATE needs network_configuration.")


def check_fit(desired: Json, live: Json) -> None:
    """The rules that depend on what the task leaves as it is. `live` is empty for a new service."""
    if dig(desired, AWSVPC) and not (dig(desired, f"{AWSVPC}.subnets") or dig(live, f"{AWSVPC}.subnets")):
        raise Failure("network_configuration needs subnets.")
    configuration = live.get(CONFIGURATION, {}) | desired.get(CONFIGURATION, {})
    for strategy in ("LINEAR", "CANARY"):
        if (
            dig(desired, f"{CONFIGURATION}.{strategy.lower()}Configuration")
            and configuration.get("strategy") != strategy
        ):
            raise Failure(f"deployment_configuration.{strategy.lower()}_configuration needs strategy {strategy}.")
    if (desired | live).get("schedulingStrategy") == "DAEMON":
        _check_daemon(desired)
    elif configuration != live.get(CONFIGURATION) and controller_of(live | desired) == "ECS":
        limits = {"maximumPercent": 200, "minimumHealthyPercent": 100} | configuration
        if limits["maximumPercent"] == limits["minimumHealthyPercent"]:
            raise Failure(
                "maximum_percent and minimum_healthy_percent would both be 100, so no task could be replaced."
            )
    after = live | desired | {CONFIGURATION: configuration}
    if on_fargate(after) and (desired.get("placementStrategy") or desired.get("placementConstraints")):
        raise Failure("Fargate places tasks itself, and takes no placement_strategy or placement_constraints.")
    obstacle = rebalancing_obstacle(after)
    # AWS may already hold the two together, and that is not this task's doing.
    known = live.get(REBALANCING) == "ENABLED" and rebalancing_obstacle(live)
    if after.get(REBALANCING) == "ENABLED" and obstacle and not known:
        raise Failure(f"zone rebalancing excludes {obstacle}. Set availability_zone_rebalancing to DISABLED.")


def check_written(service: Json, options: Collection[str]) -> None:
    """The rules for the options that a plan writes. `service` is as it would be afterwards."""
    configuration, balancers = service.get(CONFIGURATION, {}), service.get("loadBalancers", [])
    on_instances = service.get("launchType") in ("EC2", "EXTERNAL") and not service.get(PROVIDERS)
    if on_instances and "platform_version" in options:
        raise Failure(f"platform_version is only for Fargate, and launch_type is {service['launchType']}.")
    if on_instances and "network_configuration" in options and dig(service, f"{AWSVPC}.assignPublicIp") == "ENABLED":
        raise Failure(f"assign_public_ip is only for Fargate, and launch_type is {service['launchType']}.")
    if "role" in options and not is_linked_role(service["role"]) and (dig(service, AWSVPC) or len(balancers) != 1):
        raise Failure("role is only for a service with one load balancer and no network_configuration. Leave it out.")
    if {"deployment_configuration", "deployment_controller", "load_balancers"}.isdisjoint(options):
        return
    if dig(configuration, "deploymentCircuitBreaker.enable") and controller_of(service) != "ECS":
        raise Failure(f"deployment_circuit_breaker needs the ECS deployment_controller, not {controller_of(service)}.")
    strategy = configuration.get("strategy", "ROLLING")
    if strategy != "ROLLING" and not all("advancedConfiguration" in item for item in balancers):
        raise Failure(f"strategy {strategy} needs advanced_configuration in each item of load_balancers.")
    if (early := configuration.get("earlySuccessCriteria", {})).get("enable"):
        if strategy != "ROLLING":
            raise Failure(f"strategy {strategy} has no early success. Give early_success_criteria: {{}}.")
        if early.get("healthyPercent", 100) < (least := configuration.get("minimumHealthyPercent", 0)):
            raise Failure(f"early_success_criteria.healthy_percent cannot be below minimum_healthy_percent ({least}).")
    for hook in configuration.get("lifecycleHooks", []):
        _check_hook(hook)


def is_linked_role(role: str) -> bool:
    return name_of(role) == "AWSServiceRoleForECS"


def _check_hook(hook: Json) -> None:
    stages = hook.get("lifecycleStages")
    if not stages:
        raise Failure("each item of lifecycle_hooks needs lifecycle_stages.")
    if hook.get("targetType", "AWS_LAMBDA") == "AWS_LAMBDA" and "hookTargetArn" not in hook:
        raise Failure("an item of lifecycle_hooks needs hook_target_arn, unless its target_type is PAUSE.")
    shifts = [stage for stage in stages if stage in ("TEST_TRAFFIC_SHIFT", "PRODUCTION_TRAFFIC_SHIFT")]
    if hook.get("targetType") == "PAUSE" and shifts:
        raise Failure(f"a PAUSE hook cannot be at {shifts[0]}. Use the stage before or after it.")


def check_taggable(service: Json) -> None:
    if has_short_arn(service):
        raise Failure(
            f"tags cannot be changed: ECS does not tag a service whose ARN, {service['serviceArn']}, lacks the "
            "cluster's name. Drop tags from the task, or migrate the service to the long ARN format first."
        )


def _check_daemon(desired: Json) -> None:
    unfit = {
        "desired_count": "desiredCount" in desired,
        "launch_type FARGATE": desired.get("launchType") == "FARGATE",
        "placement_strategy": desired.get("placementStrategy"),
        "volume_configurations": desired.get("volumeConfigurations"),
        f"deployment_controller {controller_of(desired)}": controller_of(desired) != "ECS",
        "a maximum_percent other than 100": dig(desired, f"{CONFIGURATION}.maximumPercent") not in (None, 100),
    }
    if names := [name for name, applies in unfit.items() if applies]:
        raise Failure(f"a DAEMON service runs one task on each instance, and cannot take {' or '.join(names)}.")
