"""Which revisions the services, schedules and rules of the account and region depend on."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, dig
from ..._shared.revision_names import family_of
from ..cluster.kind import CLUSTER
from ..scheduled_task.kind import DEFINITION, SCHEDULE
from ..service.kind import SERVICE, is_active
from ..service.reading import PREDICTED, controller_of, describe_revisions
from .kind import read_task_definition

_NO_RULE = KnownError("ResourceNotFoundException")
_ROLLBACK_TRIGGERS = ("deploymentCircuitBreaker.rollback", "alarms.rollback", "lifecycleHooks")


def users_by_revision(aws: Reader) -> dict[str, list[str]]:
    """What depends on each family:revision, in words. A schedule or a rule may also depend on a bare family."""
    users: dict[str, list[str]] = {}
    for reference, user in _uses(aws):
        users.setdefault(name_of(reference), []).append(user)
    return users


def check_images_are_live(aws: Reader, newest: Json) -> None:
    """The newest revision may be one that was rolled back, and its image must not return unasked."""
    running = {
        service["taskDefinition"]: f"{cluster['clusterName']}/{service['serviceName']}"
        for cluster in CLUSTER.all(aws)
        for service in filter(is_active, SERVICE.all(aws, cluster["clusterName"]))
        if family_of(service.get("taskDefinition")) == newest["family"]
    }
    kept = _images(newest)
    if running and all(kept | _images(read_task_definition(aws, arn) or {}) != kept for arn in running):
        arn, service = next(iter(running.items()))
        raise Failure(
            f"create_only would take the images of revision {newest['revision']}, which no service runs. It may have"
            f" been rolled back: service {service} runs {name_of(arn)}. Give from_service to keep what that runs."
        )


def _images(definition: Json) -> Json:
    return {item.get("name"): item.get("image") for item in definition.get("containerDefinitions", [])}


def _uses(aws: Reader) -> Iterator[tuple[str, str]]:
    for cluster in [item["clusterArn"] for item in CLUSTER.all(aws)]:
        for service in filter(is_active, SERVICE.all(aws, name_of(cluster))):
            user = f"service {name_of(cluster)}/{service['serviceName']}"
            yield from ((reference, user) for reference in (*_revisions_of(service), *_rollback_target(aws, service)))
        yield from _rule_targets(aws, cluster)
    for schedule in SCHEDULE.all(aws):
        yield dig(schedule, DEFINITION) or "", f"schedule {schedule['GroupName']}/{schedule['Name']}"


def _rule_targets(aws: Reader, cluster: str) -> Iterator[tuple[str, str]]:
    """Before there was Scheduler, a scheduled task was a rule on EventBridge's default bus."""
    for rule in aws.items("events:ListRuleNamesByTarget", {"TargetArn": cluster}, "RuleNames"):
        for target in aws.items("events:ListTargetsByRule", {"Rule": rule}, "Targets", _NO_RULE):
            if reference := dig(target, "EcsParameters.TaskDefinitionArn"):
                yield reference, f"EventBridge rule {rule}"


def _revisions_of(service: Json) -> list[str]:
    # A replaced deployment stays in the list for a while after its last task has gone.
    parts = [
        part
        for part in (*service.get("deployments", []), *service.get("taskSets", []))
        if part.get("status") not in ("DRAINING", "INACTIVE") or part.get("runningCount") or part.get("pendingCount")
    ]
    # Only a service under an external controller has none of its own. Any other must not pass for running nothing.
    if "taskDefinition" in service or controller_of(service) != "EXTERNAL":
        parts.append(service)
    return [part["taskDefinition"] for part in parts]


def _may_roll_back(service: Json) -> bool:
    states = {deployment.get("rolloutState") for deployment in service.get("deployments", [])}
    automatic = any(dig(service, f"deploymentConfiguration.{path}") for path in _ROLLBACK_TRIGGERS)
    return "FAILED" in states or ("IN_PROGRESS" in states and automatic)


def _rollback_target(aws: Reader, service: Json) -> list[str]:
    """ECS rolls back to the last deployment that completed, which the service stops listing once its tasks are gone."""
    arns = []
    if predicted := service.get(PREDICTED):
        # A preview lists only the new deployment, though the old one runs until a task has waited.
        if predicted["revision"] and all(item["status"] == "IN_PROGRESS" for item in predicted["deployments"]):
            arns = [predicted["revision"]]
    elif _may_roll_back(service):
        params = {"cluster": service["clusterArn"], "service": service["serviceName"], "status": ["SUCCESSFUL"]}
        # The newest come first.
        last = islice(aws.items("ecs:ListServiceDeployments", params, "serviceDeployments"), 1)
        arns = [deployment["targetServiceRevisionArn"] for deployment in last]
    return [revision["taskDefinition"] for revision in describe_revisions(aws, arns).values()]
