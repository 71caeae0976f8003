"""A service as it would be after a previewed write, once it has settled."""

from __future__ import annotations

from ..._core.aws.arns import is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig, given, pick, without
from ..common.launch import AWSVPC
from ..common.rules import on_fargate
from .checks import rebalancing_obstacle
from .kind import CONFIGURATION, PROVIDERS, TABLE
from .reading import LOOKED_UP, ON_DEPLOYMENT, ON_REVISION, PREDICTED, controller_of, primary_of, revision_arn

_SHIFTS = ("linear", "canary")


def new_service(aws: Reader, request: Json, cluster: Json) -> Live:
    """The create request with its ARNs, and with the defaults that a later task could compare against."""
    parent, daemon = name_of(request["cluster"]), request.get("schedulingStrategy") == "DAEMON"
    role = request.get("role")
    service = Live(
        serviceArn=aws.arn("ecs", f"service/{parent}/{request['serviceName']}"),
        clusterArn=aws.arn("ecs", f"cluster/{parent}"),
        status="ACTIVE",
        desiredCount=cluster.get("registeredContainerInstancesCount", 0) if daemon else 0,
        schedulingStrategy="REPLICA",
        deploymentController={"type": "ECS"},
        loadBalancers=[],
        serviceRegistries=[],
        events=[],
    )
    service |= without(request, "cluster", "clientToken", "role") | given(roleArn=role)
    service[CONFIGURATION] = {
        "maximumPercent": 100 if daemon else 200,
        "minimumHealthyPercent": 0 if daemon else 100,
        "bakeTimeInMinutes": 0,
    } | request.get(CONFIGURATION, {})
    if not (request.get("launchType") or request.get(PROVIDERS) or daemon):
        service[PROVIDERS] = cluster.get("defaultCapacityProviderStrategy", [])
    service.setdefault("availabilityZoneRebalancing", "DISABLED" if rebalancing_obstacle(service) else "ENABLED")
    return service


def settled(aws: Reader, after: Live, before: Json, deployment: Json | None) -> Live:
    """`after` has the written values at their places in the create request. `deployment` is one that they start."""
    service = without(after, LOOKED_UP, *ON_DEPLOYMENT, *ON_REVISION)
    if (definition := service.get("taskDefinition")) and not is_arn(definition):
        service["taskDefinition"] = aws.arn("ecs", f"task-definition/{definition}")
    service = _with_capacity(service, before)
    _complete_defaults(service)
    counts = {"runningCount": service.get("desiredCount", 0), "pendingCount": 0}
    service |= counts
    if controller_of(service) != "ECS":
        return service
    primary = primary_of(before) | counts | {"status": "PRIMARY", "desiredCount": counts["runningCount"]}
    if deployment:
        primary = without(primary, "createdAt", "updatedAt", "rolloutStateReason", "failedTasks")
        primary |= pick(service, "taskDefinition") | pick(after, *ON_DEPLOYMENT)
        primary |= {"id": PLACEHOLDER, "rolloutState": "COMPLETED"}
        earlier = before.get(PREDICTED) or {"revision": revision_arn(before, primary_of(before)), "deployments": []}
        service[PREDICTED] = earlier | {"deployments": [*earlier["deployments"], deployment]}
    return service | {
        "deployments": [primary] if deployment or len(before.get("deployments", [])) < 2 else before["deployments"]
    }


def _with_capacity(service: Live, before: Json) -> Live:
    """A service has a launch type or a strategy, never both."""
    if service.get(PROVIDERS):
        service = without(service, "launchType")
    else:
        service = without(service, PROVIDERS)
        service.setdefault("launchType", "FARGATE" if on_fargate(before) else "EC2")
    return service | given(platformVersion=service.get("platformVersion", "LATEST") if on_fargate(service) else None)


def _complete_defaults(service: Live) -> None:
    if network := dig(service, AWSVPC):
        network |= {"securityGroups": [], "assignPublicIp": "DISABLED"} | network
    configuration = service.get(CONFIGURATION, {})
    for shift in _SHIFTS:
        member = f"{shift}Configuration"
        given_values = configuration.pop(member, {})
        if configuration.get("strategy") == shift.upper():
            field = next(field for field in TABLE.fields if field.path == f"{CONFIGURATION}.{member}")
            configuration[member] = field.cleared | given_values
