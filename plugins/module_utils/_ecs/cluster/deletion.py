"""Deleting a cluster, which AWS refuses while anything is left in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Effect, Harm, Leftover, Step, retrying
from ..._core.engine.task import Task
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.trees import Json, Live, dig
from ..capacity_provider.kind import managed_providers
from ..common.container_instances import all_instances
from ..common.dependents import schedules_in
from ..common.rules import BUILT_IN
from ..service.kind import SERVICE
from ..task.reading import list_tasks
from .kind import CLUSTER_BUSY, PROVIDERS

DELETE = "ecs:DeleteCluster"
_NOT_EMPTY = [
    *(
        KnownError(f"ClusterContains{kind}Exception", retry_for=math.inf)
        for kind in ("Services", "Tasks", "ContainerInstances", "CapacityProvider")
    ),
    # The model has a code for Managed Instances providers, but this is what ECS sends.
    KnownError("ClientException", "Cluster Scoped Capacity Providers", retry_for=math.inf),
]
_MOST_NAMED = 5
# How to list one kind of thing in a cluster, what it is called, and the verb that gets rid of it.
Contents = tuple[Callable[[Reader, Json], list[str]], str, str]


def delete_step(cluster: Live) -> Step:
    return Step(DELETE, {"cluster": cluster["clusterName"]}, ["state"], retrying(*_NOT_EMPTY, *CLUSTER_BUSY))


def name_what_stays(task: Task, error: Failure, cluster: Live) -> None:
    """Let the deletion outwait what is draining, and fail at once over what is not."""
    if not (isinstance(error, AwsError) and error.among(_NOT_EMPTY)):
        return
    if problem := _what_stays(task, cluster, (*_OURS_TO_DELETE, *_NOT_OURS)):
        raise Failure(f"{error.message} The cluster {problem}", **error.details)
    error.message += " What this task can see in it is draining or disconnected. Run it again when that has gone."


def preview_deletion(task: Task, cluster: Json) -> None:
    """Give the refusal that a real run would get from AWS."""
    if problem := _what_stays(task, cluster, _OURS_TO_DELETE):
        task.refuse_obstacle(f"it {problem}")
    # A task may end by itself, and instances belong to other collections.
    elif problem := _what_stays(task, cluster, _NOT_OURS):
        task.fail_or_warn(f"it {problem}")


def deletion_effects(task: Task, cluster: Json) -> Iterator[Effect]:
    if own := sorted(set(cluster.get(PROVIDERS, [])) - set(BUILT_IN)):
        yield Leftover("capacity providers", len(own), own)
    if namespace := dig(cluster, "serviceConnectDefaults.namespace"):
        yield Leftover("Cloud Map namespace", names=[name_of(namespace)])
    with task.guard("see whether schedules run tasks in it"):
        yield from _schedules(task.aws, cluster)


def _schedules(aws: Reader, cluster: Json) -> Iterator[Effect]:
    schedules = schedules_in(aws, cluster)
    if enabled := [item["Name"] for item in schedules if item.get("State") != "DISABLED"]:
        way_out = "Move or delete them with ecs_scheduled_task first"
        yield Harm("leaves schedules without a cluster", len(enabled), enabled, way_out=way_out)
    if schedules:
        yield Leftover("schedules that can no longer run", len(schedules), [item["Name"] for item in schedules])


def _what_stays(task: Task, cluster: Json, kinds: Sequence[Contents]) -> str | None:
    """The first kind of thing that will not go by itself, with the way out."""
    for find, kind, way_out in kinds:
        with task.advisory(f"look for {kind}"):
            if names := sorted(find(task.aws, cluster)):
                more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
                return f"still has {kind}: {', '.join(names[:_MOST_NAMED])}{more}. {way_out} them first."
    return None


def _services(aws: Reader, cluster: Json) -> list[str]:
    return [item["serviceName"] for item in SERVICE.all(aws, cluster["clusterName"]) if item.get("status") == "ACTIVE"]


def _tasks(aws: Reader, cluster: Json) -> list[str]:
    """Without those told to stop. No service is active here, so a service's tasks are about to be."""
    tasks = [task for task in list_tasks(aws, cluster["clusterName"], {}) if task.get("lastStatus") != "STOPPED"]
    return [name_of(task["taskArn"]) for task in tasks if not task.get("group", "").startswith("service:")]


def _providers(aws: Reader, cluster: Json) -> list[str]:
    return [
        item["name"] for item in managed_providers(aws, cluster.get(PROVIDERS, [])) if item.get("status") == "ACTIVE"
    ]


def _instances(aws: Reader, cluster: Json) -> list[str]:
    """An instance that is being terminated stays ACTIVE for a moment, but its agent is gone."""
    return [
        instance.get("ec2InstanceId") or name_of(instance["containerInstanceArn"])
        for instance in all_instances(aws, cluster["clusterName"], {})
        if instance.get("status") == "ACTIVE" and instance.get("agentConnected")
    ]


_OURS_TO_DELETE = (
    (_services, "active services", "Delete"),
    (_providers, "Managed Instances capacity providers", "Delete"),
)
_NOT_OURS = ((_tasks, "running tasks", "Stop"), (_instances, "active container instances", "Terminate or deregister"))
