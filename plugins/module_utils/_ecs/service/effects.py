"""What a service's writes do besides their purpose."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.compare.plan import Disruption, Effect, Leftover
from ..._core.engine.task import Task
from ..._core.trees import Json, dig
from ..._shared.revision_names import family_of
from ..autoscaling.kind import TARGET, target_name
from ..scheduled_task.kind import DEFINITION, SCHEDULE
from .attachments import CONNECT
from .reading import as_request

# The lists through which clients reach the tasks, and the member that tells their items apart.
_ROUTES = {
    "loadBalancers": ("targetGroupArn", "loadBalancerName"),
    "vpcLatticeConfigurations": ("targetGroupArn",),
    "serviceRegistries": ("registryArn",),
    "gatewayConnectors": ("portName",),
}


def of_update(task: Task, request: Json, service: Json) -> Iterator[Effect]:
    live = as_request(service)
    lost = [route for route in _routes(live) if route not in _routes(live | request)]
    if lost:
        yield Disruption("stops traffic that reaches its tasks", names=lost)
    if (count := request.get("desiredCount")) is None:
        return
    if count < (before := service.get("desiredCount", 0)):
        yield Disruption("stops tasks" if count else "stops all its tasks", before - count)
    with task.advisory("see whether an autoscaler owns the count"):
        yield from _against_autoscaler(task, count, live)


def of_deletion(task: Task, service: Json) -> Iterator[Effect]:
    if count := service.get("desiredCount"):
        yield Disruption("stops all its tasks", count)
    with task.guard("see whether it has autoscaling"):
        if TARGET.read(task.aws, target_name(service["clusterArn"], service["serviceName"])):
            yield Disruption("deletes its autoscaling")
    copy = (service.get("clusterArn"), family_of(service.get("taskDefinition")))
    with task.guard("see which schedules run its task definition"):
        schedules = [
            f"{schedule['GroupName']}/{schedule['Name']}"
            for schedule in SCHEDULE.all(task.aws)
            if (dig(schedule, "Target.Arn"), family_of(dig(schedule, DEFINITION))) == copy
        ]
        if schedules:
            yield Leftover("schedules that run its task definition", names=schedules)


def _routes(service: Json) -> list[str]:
    routes = [
        str(item.get(key)).rpartition(":")[2]
        for member, keys in _ROUTES.items()
        for item in service.get(member, [])
        for key in keys
        if key in item
    ]
    connected = dig(service, f"{CONNECT}.enabled") and dig(service, f"{CONNECT}.services")
    return routes + [f"Service Connect port {item.get('portName')}" for item in connected or []]


def _against_autoscaler(task: Task, count: int, live: Json) -> Iterator[Effect]:
    target = TARGET.read(task.aws, target_name(live["cluster"], live["serviceName"]))
    if not target:
        return
    least, most = target.get("MinCapacity", 0), target.get("MaxCapacity", count)
    direction = "In" if count > most else "Out"
    if least <= count <= most:
        yield Disruption("overrides the count that its autoscaler chose")
    elif not dig(target, f"SuspendedState.DynamicScaling{direction}Suspended"):
        task.warn(
            f"desired_count {count} is outside its autoscaler's bounds of {least} to {most}, so the autoscaler will"
            " undo it. Change the bounds with ecs_service_autoscaling, or suspend it there."
        )
        yield Disruption("sets a count that its autoscaler will undo", names=[f"bounds {least} to {most}"])
