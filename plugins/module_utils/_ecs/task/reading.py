"""Reading ECS tasks, and predicting those that a preview would launch or stop."""

from __future__ import annotations

import uuid
from collections.abc import Sequence

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.errors import AwsError, KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, batches, pick
from ..._shared.revision_names import family_of
from ..cluster.kind import NO_CLUSTER, describe

KIND = "ecs:task"
DESCRIBE_LIMIT = 100
STARTING = ("PROVISIONING", "PENDING", "ACTIVATING")
_STOPPED = {"lastStatus": "STOPPED", "desiredStatus": "STOPPED"}
_NO_PARENT = (NO_CLUSTER, KnownError("ServiceNotFoundException"))


def describe_tasks(aws: Reader, cluster: str, references: Sequence[str]) -> list[Live]:
    """Those that ECS knows. It forgets a task an hour or more after it stopped."""
    live = _describe(aws, cluster, [reference for reference in references if PLACEHOLDER not in reference])
    return list(aws.predictions.merge(KIND, live, name_of(cluster), map(name_of, references)).values())


def list_tasks(aws: Reader, cluster: str, filters: Json, statuses: Sequence[str] = ("RUNNING",)) -> list[Live]:
    """By `serviceName` or `family`, and by desired status. A missing cluster or service has none."""
    try:
        arns = [
            arn
            for status in statuses
            for arn in aws.items("ecs:ListTasks", {"cluster": cluster, "desiredStatus": status, **filters}, "taskArns")
        ]
    except AwsError as error:
        if not error.among(_NO_PARENT):
            raise
        arns = []
    live = _describe(aws, cluster, list(dict.fromkeys(arns)))
    return [
        task
        for name, task in aws.predictions.merge(KIND, live, name_of(cluster)).items()
        if task.get("desiredStatus", statuses[0]) in statuses and (name in live or fits(task, filters))
    ]


def fits(task: Json, filters: Json) -> bool:
    """Whether the task passes these filters of ListTasks."""
    own = {
        "serviceName": task.get("group", "").partition("service:")[2],
        "family": family_of(task.get("taskDefinitionArn")),
        "startedBy": task.get("startedBy"),
    }
    return all(own[name] == value for name, value in filters.items())


def _describe(aws: Reader, cluster: str, ids: list[str]) -> dict[str, Live]:
    requests = ({"cluster": cluster, "tasks": some, "include": ["TAGS"]} for some in batches(ids, DESCRIBE_LIMIT))
    parts = aws.overlap(lambda params: describe(aws, "ecs:DescribeTasks", params, "tasks", NO_CLUSTER), requests)
    return {name_of(task["taskArn"]): task for part in parts for task in part}


def predict_launch(aws: Reader, request: Json, exit_codes: Json, ended: bool) -> list[Live]:
    """`exit_codes` has every container, with the code that it ends with."""
    cluster = name_of(request["cluster"])
    status = "STOPPED" if ended else "RUNNING"
    tasks = []
    for _task in range(len(request.get("containerInstances", [])) or request.get("count", 1)):
        # The suffix lets a later task stop this one and no other.
        name = f"{PLACEHOLDER} of {uuid.uuid4().hex[:8]}"
        task = Live(
            pick(request, "overrides", "launchType", "startedBy", "group", "tags"),
            taskArn=aws.arn("ecs", f"task/{cluster}/{name}"),
            clusterArn=aws.arn("ecs", f"cluster/{cluster}"),
            taskDefinitionArn=request["taskDefinition"],
            lastStatus=status,
            desiredStatus=status,
            containers=[
                {"name": container, "lastStatus": status} | ({"exitCode": code} if ended else {})
                for container, code in exit_codes.items()
            ],
        )
        aws.predictions.record(KIND, name, task, cluster)
        tasks.append(task)
    return tasks


def predict_stop(aws: Reader, request: Json) -> list[Live]:
    tasks = describe_tasks(aws, request["cluster"], [request["task"]])
    for task in tasks:
        if task.get("desiredStatus") != "STOPPED":
            task |= _STOPPED | {"stopCode": "UserInitiated", "stoppedReason": request.get("reason", PLACEHOLDER)}
            aws.predictions.record(KIND, name_of(task["taskArn"]), task, name_of(request["cluster"]))
    return tasks
