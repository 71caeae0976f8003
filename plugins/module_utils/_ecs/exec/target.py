"""Chooses the container to run a command in, or says which precondition of ECS Exec is missing."""

from __future__ import annotations

from typing import NamedTuple

from ..._core.aws.arns import name_of
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, dig
from ..cluster.kind import require_cluster
from ..service.lookups import require_service
from ..task.reading import STARTING, describe_tasks, list_tasks
from ..task.subject import check_container, check_membership, subject_cluster
from ..task_definition.kind import read_task_definition

# How long to wait for a task, or for the agent in it, that is still starting.
_START_SECONDS = 120


class Target(NamedTuple):
    task: str = PLACEHOLDER
    container: str = PLACEHOLDER
    runtime_id: str = ""
    # What could keep its agent from connecting.
    suspects: str = ""
    # What is in the way, and whether that may pass by itself.
    problem: str = ""
    passes: bool = False


def find_target(task: Task) -> Target:
    """In check mode it may be unknown."""
    options, cluster = task.options, subject_cluster(task.options)
    unknown = Target(name_of(options.get("task", PLACEHOLDER)), options.get("container", PLACEHOLDER))
    if not require_cluster(task, cluster) or PLACEHOLDER in options.get("task", ""):
        return unknown
    service = None
    if "task" not in options and not (service := require_service(task, "the service", cluster, options["service"])):
        return unknown
    target = unknown
    for _poll in task.waiter.polls(0 if task.context.check_mode else _START_SECONDS):
        target = _of_service(task, cluster, service) if service else _of_task(task, cluster)
        if not target.passes:
            break
    if not target.problem:
        return target
    # Earlier tasks of a preview would start tasks that nothing here can see.
    expected = task.aws.predictions.used and dig(service, "enableExecuteCommand") and dig(service, "desiredCount") != 0
    if not (task.context.check_mode and (expected or target.passes)):
        task.fail_or_warn(target.problem)
    return unknown


def _of_task(task: Task, cluster: str) -> Target:
    if not (found := describe_tasks(task.aws, cluster, [task.options["task"]])):
        return Target(problem=f"cluster '{name_of(cluster)}' has no such task.")
    check_membership(found[0], task.options)
    return _in_task(task, found[0], "Run the task again with enable_execute_command: true.")


def _of_service(task: Task, cluster: str, service: Live) -> Target:
    """A ready task, if possible a healthy one of the service's present revision."""
    way_on = "Give ecs_service " + (
        "force_new_deployment: true, as the service has it now."
        if service.get("enableExecuteCommand")
        else "enable_execute_command: true and force_new_deployment: true."
    )
    tasks = sorted(
        list_tasks(task.aws, cluster, {"serviceName": service["serviceName"]}),
        key=lambda one: (
            one.get("taskDefinitionArn") != service.get("taskDefinition"),
            one.get("healthStatus") == "UNHEALTHY",
            one["taskArn"],
        ),
    )
    unready = []
    for one in tasks:
        if not (target := _in_task(task, one, way_on)).problem:
            return target
        unready.append(target)
    if not (tasks or service.get("enableExecuteCommand")):
        return Target(problem=f"the service has no running task, and ECS Exec is not enabled for it. {way_on}")
    none = Target(problem="the service has no running task.", passes=bool(service.get("desiredCount")))
    return max(unready, key=lambda target: target.passes, default=none)


def _in_task(task: Task, ecs_task: Json, way_on: str) -> Target:
    name, status = name_of(ecs_task["taskArn"]), ecs_task.get("lastStatus")
    if status != "RUNNING" and status not in STARTING:
        reason = ecs_task.get("stoppedReason", "no reason given").rstrip(".")
        return Target(problem=f"task {name} is {status} ({reason}).")
    if not ecs_task.get("enableExecuteCommand"):
        return Target(problem=f"task {name} was started without ECS Exec. {way_on}")
    arn = ecs_task["taskDefinitionArn"]
    definition = task.aws.remembered(("definition", arn), lambda: read_task_definition(task.aws, arn)) or Live()
    if (dig(definition, "runtimePlatform.operatingSystemFamily") or "").startswith("WINDOWS"):
        raise Failure("it runs on Windows, and this module needs /bin/sh in the container.")
    containers = {item["name"]: item for item in ecs_task.get("containers", [])}
    defined = {item["name"]: item for item in definition.get("containerDefinitions", [])}
    chosen = _container_name(task.options, defined, containers)
    container = containers.get(chosen, {})
    if (status := container.get("lastStatus", status)) != "RUNNING":
        return Target(problem=f"container '{chosen}' of task {name} is {status}.", passes=status in STARTING)
    suspects = _suspects(ecs_task, definition, defined.get(chosen, {}))
    agents = {item.get("name"): item for item in container.get("managedAgents", [])}
    agent = agents.get("ExecuteCommandAgent", {})
    # A reply that leaves the agent out says nothing against it.
    if (status := agent.get("lastStatus", "RUNNING")) != "RUNNING":
        reason = f" ({agent['reason'].rstrip('.')})" if agent.get("reason") else ""
        problem = f"the ECS Exec agent in container '{chosen}' of task {name} is {status}{reason}. {suspects}"
        return Target(problem=problem, passes=status in STARTING)
    return Target(name, chosen, container.get("runtimeId", ""), suspects)


def _container_name(options: Options, defined: Json, running: Json) -> str:
    """The definition has none of the sidecars that AWS adds."""
    check_container(options, running or defined)
    if "container" in options:
        return options["container"]
    essential = [name for name, item in (defined or running).items() if item.get("essential", True)]
    if len(essential) != 1:
        raise Failure(f"say which container to run the command in: {', '.join(sorted(defined or running))}.")
    return essential[0]


def _suspects(ecs_task: Json, definition: Json, container: Json) -> str:
    if container.get("readonlyRootFilesystem"):
        return "The container's root file system is read-only, and the agent must write to it."
    role = dig(ecs_task, "overrides.taskRoleArn") or definition.get("taskRoleArn")
    whose = f"Task role {name_of(role)}" if role else "The task has no task role. It, or on EC2 the instance's role,"
    return (
        f"{whose} needs ssmmessages:CreateControlChannel, CreateDataChannel, OpenControlChannel and OpenDataChannel,"
        " and the task needs a route or a VPC endpoint to ssmmessages. After mending either, start a new task."
    )
