"""Which of a repository's images are in use, and which a lifecycle policy takes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from fnmatch import fnmatchcase

from .._core.aws.arns import name_of
from .._core.aws.reader import Reader
from .._core.trees import Json, Live, dig
from .._ecs.cluster.kind import CLUSTER
from .._ecs.scheduled_task.kind import DEFINITION, SCHEDULE
from .._ecs.service.kind import SERVICE, is_active
from .._ecs.task.reading import list_tasks
from .._ecs.task_definition.kind import read_task_definition


def users_of(aws: Reader, repository: Live, images: list[Json]) -> list[str]:
    """Those that would have to pull one of these images to start a task."""
    # Any of the registry's hosts, such as its FIPS and dual-stack ones.
    pattern = re.compile(
        rf"{repository['registryId']}\.dkr[^./]*(?:\.ecr[^./]*)?\.{aws.region}\.[^/]+/{re.escape(repository['repositoryName'])}"
        r"(?::(?P<tag>[^@]+))?(?:@(?P<digest>.+))?"
    )
    names = {name for image in images for name in (image["imageDigest"], *image.get("imageTags", []))}
    users = set()
    for user, container in _containers(aws):
        found = pattern.fullmatch(container.get("image", ""))
        # A service goes on pulling the digest that its tasks run, even after the tag has moved.
        if found and (container.get("imageDigest") or found["digest"] or found["tag"] or "latest") in names:
            users.add(user)
    return sorted(users)


def _containers(aws: Reader) -> Iterator[tuple[str, Json]]:
    definitions: dict[str, set[str]] = {}
    for cluster in (item["clusterName"] for item in CLUSTER.all(aws)):
        services = {service["serviceName"]: service for service in SERVICE.all(aws, cluster) if is_active(service)}
        for name, service in services.items():
            for part in (service, *service.get("deployments", []), *service.get("taskSets", [])):
                definitions.setdefault(part.get("taskDefinition", ""), set()).add(f"service {cluster}/{name}")
        for task in list_tasks(aws, cluster, {}) if services else ():
            if (name := task.get("group", "").removeprefix("service:")) in services:
                yield from ((f"service {cluster}/{name}", container) for container in task.get("containers", []))
    for schedule in SCHEDULE.all(aws):
        if schedule.get("State") != "DISABLED":
            definitions.setdefault(dig(schedule, DEFINITION) or "", set()).add(f"schedule {schedule['Name']}")
    for reference, users in definitions.items():
        definition = read_task_definition(aws, name_of(reference)) if reference else None
        for container in dig(definition, "containerDefinitions") or []:
            yield from ((user, container) for user in users)


def taken_by(policy: Json, images: list[Json], now: datetime) -> set[str]:
    """The digests that it expires or archives today, as ECR's guide describes. ECR's own preview is a write."""
    newest_first = sorted(images, key=lambda image: image.get("imagePushedAt", now), reverse=True)
    taken: set[str] = set()
    # By action, the images whose tags an earlier rule selects. Later rules count them, but cannot take them.
    claimed: dict[str, set[str]] = {}
    for rule in sorted(policy.get("rules", []), key=lambda rule: rule["rulePriority"]):
        selection = rule["selection"]
        if selection.get("storageClass") == "archive":
            continue
        selected = [image for image in newest_first if _selects(selection, image.get("imageTags", []))]
        if selection["countType"] == "imageCountMoreThan":
            due = selected[selection["countNumber"] :]
        else:
            due = [
                image
                for image in selected
                if _age(image, selection, now) / timedelta(days=1) > selection["countNumber"]
            ]
        earlier = claimed.setdefault(rule["action"]["type"], set())
        taken |= {image["imageDigest"] for image in due} - earlier
        earlier |= {image["imageDigest"] for image in selected}
    return taken


def _selects(selection: Json, tags: list[str]) -> bool:
    """Every prefix and pattern must match one of the tags."""
    if selection["tagStatus"] != "tagged":
        return selection["tagStatus"] == "any" or not tags
    patterns = [*selection.get("tagPatternList", []), *(f"{prefix}*" for prefix in selection.get("tagPrefixList", []))]
    return bool(tags) and all(any(fnmatchcase(tag, pattern) for tag in tags) for pattern in patterns)


def _age(image: Json, selection: Json, now: datetime) -> timedelta:
    since = ["imagePushedAt"]
    if selection["countType"] == "sinceImagePulled":
        since += ["lastRecordedPullTime", "lastActivatedAt"]
    return now - max((image[name] for name in since if name in image), default=now)
