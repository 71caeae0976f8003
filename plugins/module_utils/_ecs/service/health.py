"""How the services of a cluster are doing, in one line each."""

from __future__ import annotations

import math
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile

from ..._core.aws.arns import name_of
from ..._core.input.options import Option
from ..._core.names import printable
from ..._core.trees import Json, Live, Result, batches, dig, given
from ..task_definition.kind import read_task_definition
from .diagnosis import DESCRIBE_LIMIT, stopped_tasks, tells_of_trouble, unhealthy_targets, was_scaled_in, why_stopped
from .kind import SERVICE, is_active
from .lookups import ServicesTask, check_cluster_exists
from .reading import REVISIONS_LIMIT, describe_revisions, primary_of, revision_arn

# The order of the summary. The first two make the cluster unhealthy.
STATUSES = ("missing", "troubled", "rolled_back", "deploying", "healthy")
# The images of services that are well may take one call for this many services, and at least _IMAGE_CALLS.
_SERVICES_PER_IMAGE_CALL = 25
_IMAGE_CALLS = 8
# Tasks that were started this often in this time may be crashing.
_RESTARTS, _RESTART_WINDOW = 3, timedelta(minutes=15)
_LONGEST_REASON = 300


class HealthInfo(ServicesTask):
    NOUN = "ECS health of cluster"
    OPTIONS = {"cluster": str, "services": Option([str], aliases=("service", "name"))}

    def query(self) -> Result:
        self.check_own_account()
        names = list(dict.fromkeys(map(name_of, self.options.get("services", []))))
        found = SERVICE.find_many(self.aws, names, self.name).values() if names else SERVICE.all(self.aws, self.name)
        services = {service["serviceName"]: service for service in found if is_active(service)}
        if not services:
            check_cluster_exists(self.aws, self.name)
        reports = {name: _described(service) for name, service in services.items()}
        suspects = [one for name, one in services.items() if _needs_a_closer_look(reports[name], one)]
        self._look_closer(suspects, reports)
        images = self._images(list(services.values()), suspects)
        for name, service in services.items():
            reports[name] |= given(images=images.get(_definition(service)))
        missing = [{"name": name, "status": "missing"} for name in names if name not in services]
        ordered = sorted([*missing, *reports.values()], key=lambda one: (STATUSES.index(one["status"]), one["name"]))
        return Result(
            healthy=all(one["status"] not in STATUSES[:2] for one in ordered),
            summary=[_line(one) for one in ordered],
            services=ordered,
        )

    def _look_closer(self, services: list[Live], reports: dict[str, Json]) -> None:
        aws = self.aws
        with self.advisory("say why tasks stopped"):
            for service, stopped in zip(
                services, aws.overlap(lambda one: stopped_tasks(aws, one, {}), services), strict=True
            ):
                report, failed = reports[service["serviceName"]], [one for one in stopped if not was_scaled_in(one)]
                report |= given(stop_reason=printable(why_stopped(failed[0])) if failed else None)
                recent = [one for one in failed if one.get("startedBy") == _serving(service).get("id")]
                if len(recent) >= _RESTARTS - 1 and _may_be_restarting(service):
                    report |= {"status": "troubled", "restarts": len(recent)}
        with self.advisory("see which targets are unhealthy"):
            for service, targets in zip(
                services, aws.overlap(lambda one: unhealthy_targets(aws, one), services), strict=True
            ):
                report = reports[service["serviceName"]]
                report["unhealthy_targets"] = targets
                # A new task's target is `initial` until its first checks have passed.
                if any(target["state"] == "unhealthy" for target in targets):
                    report["status"] = "troubled"

    def _images(self, services: list[Live], suspects: list[Live]) -> dict[str, list[str]]:
        """By task definition. Suspects always get theirs, and the others as far as a few calls reach."""
        budget = max(_IMAGE_CALLS, len(services) // _SERVICES_PER_IMAGE_CALL)
        users = {_definition(one): one for one in (*services, *suspects) if _definition(one)}
        first = list(dict.fromkeys(filter(None, map(_definition, suspects))))
        rest = [arn for arn in users if arn not in first]
        images: dict[str, list[str]] = {}
        with self.advisory("name the images"):
            if len(rest) > budget:
                images |= self._images_in_bulk({arn: users[arn] for arn in rest}, budget)
            unread = first + (rest if len(rest) <= budget else [])
            for arn, found in zip(
                unread, self.aws.overlap(lambda one: read_task_definition(self.aws, one), unread), strict=True
            ):
                images[arn] = _images_in(dig(found, "containerDefinitions"))
        return images

    def _images_in_bulk(self, users: dict[str, Live], budget: int) -> dict[str, list[str]]:
        """One call describes 20 service revisions, and two list and describe 100 tasks."""
        running = sum(service.get("runningCount", 0) for service in users.values())
        if len(users) > budget * REVISIONS_LIMIT and 2 * math.ceil(running / DESCRIBE_LIMIT) <= budget:
            cluster = {"cluster": self.name}
            arns = islice(self.aws.items("ecs:ListTasks", cluster, "taskArns"), budget // 2 * DESCRIBE_LIMIT)
            replies = (
                self.aws.call("ecs:DescribeTasks", cluster | {"tasks": some}) for some in batches(arns, DESCRIBE_LIMIT)
            )
            tasks = [task for reply in replies for task in reply.get("tasks", [])]
            return {task.get("taskDefinitionArn"): _images_in(task.get("containers")) for task in tasks}
        revisions = filter(None, (revision_arn(service, primary_of(service)) for service in users.values()))
        found = describe_revisions(self.aws, list(islice(revisions, budget * REVISIONS_LIMIT))).values()
        return {revision.get("taskDefinition", ""): _images_in(revision.get("containerImages")) for revision in found}


def _images_in(containers: list[Json] | None) -> list[str]:
    return [container["image"] for container in containers or [] if "image" in container]


def _serving(service: Json) -> Json:
    """The primary deployment or task set."""
    return primary_of(service) or next(
        (one for one in service.get("taskSets", []) if one.get("status") == "PRIMARY"), {}
    )


def _definition(service: Json) -> str:
    return _serving(service).get("taskDefinition") or service.get("taskDefinition", "")


def _described(service: Json) -> Json:
    """What DescribeServices alone tells."""
    serving, events = _serving(service), [event.get("message", "") for event in service.get("events", [])]
    desired, running = service.get("desiredCount", 0), service.get("runningCount", 0)
    rollout = serving.get("rolloutState") or ("IN_PROGRESS" if len(service.get("taskSets", [])) > 1 else "COMPLETED")
    since_steady = takewhile(lambda text: "has reached a steady state" not in text, events)
    event = next(filter(tells_of_trouble, since_steady), None)
    rolled_back = any(text.endswith(f"rolling back to deployment {serving.get('id')}.") for text in events)
    is_deploying = rollout == "IN_PROGRESS"
    if rollout == "FAILED" or running < desired or event or (is_deploying and serving.get("failedTasks")):
        status = "troubled"
    else:
        status = "rolled_back" if rolled_back else "deploying" if is_deploying else "healthy"
    return {
        "name": service["serviceName"],
        "status": status,
        "desired_count": desired,
        "running_count": running,
        "pending_count": service.get("pendingCount", 0),
        "rollout": "rolling_back" if rolled_back and is_deploying else rollout.lower(),
        "failed_tasks": serving.get("failedTasks", 0),
    } | given(task_definition=name_of(_definition(service)) or None, event=event and printable(event))


def _may_be_restarting(service: Json) -> bool:
    """A task that crashes now and then is replaced at once, so the counts look well between two crashes."""
    events = [event for event in service.get("events", []) if "createdAt" in event]
    recent = [one for one in events if datetime.now(UTC) - one["createdAt"] <= _RESTART_WINDOW]
    return sum("has started" in event.get("message", "") for event in recent) >= _RESTARTS


def _needs_a_closer_look(report: Json, service: Json) -> bool:
    return report["status"] in ("troubled", "rolled_back") or _may_be_restarting(service)


def _line(report: Json) -> str:
    name, status = report["name"], report["status"]
    if status == "missing":
        return f"{name}: MISSING"
    parts = [f"{report['running_count']} of {report['desired_count']} running"]
    if report["pending_count"]:
        parts[0] += f", {report['pending_count']} pending"
    images = f" ({', '.join(map(_without_registry, report['images']))})" if report.get("images") else ""
    parts.append(report.get("task_definition", "no task definition") + images)
    failed = f", {report['failed_tasks']} failed" if report["failed_tasks"] else ""
    parts.append(f"rollout {report['rollout'].replace('_', ' ')}{failed}")
    if restarts := report.get("restarts"):
        parts.append(f"{restarts} tasks stopped lately")
    if targets := report.get("unhealthy_targets"):
        parts.append(f"unhealthy targets: {len(targets)} ({targets[0]['reason'] or targets[0]['state']})")
    if reason := report.get("stop_reason"):
        parts.append(f"last stop: {reason[:_LONGEST_REASON]}")
    elif event := report.get("event"):
        parts.append(f"ECS says: {event[:_LONGEST_REASON]}")
    label = "TROUBLED" if status == "troubled" else status.replace("_", " ")
    return printable(f"{name}: {label}; {'; '.join(parts)}")


def _without_registry(image: str) -> str:
    host, slash, path = image.partition("/")
    return path if slash and "." in host else image
