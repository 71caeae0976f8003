"""Reads the latest deployments of many services, in as few calls as ECS allows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import islice

from ..._core.engine.task import Task
from ..._core.errors import KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, batches, dig, given, pick, put
from ..cluster.kind import NO_CLUSTER, describe
from ..service.kind import SERVICE, is_active
from ..service.reading import PREDICTED, controller_of, describe_revisions, primary_of
from ..service.rollout import earlier
from .returns import UNDER_WAY, Deployed, WayBack, images_of, settings_of, way_back, way_back_of_run

_ARN = "serviceDeploymentArn"
DESCRIBE_LIMIT = 20
# How many deployments a rollback looks back over.
HISTORY = 100
_GONE = (NO_CLUSTER, KnownError("ServiceNotFoundException"))


@dataclass(frozen=True)
class Release:
    """A service and its latest deployment."""

    name: str
    # Empty if there is no such service.
    service: Json = field(default_factory=dict)
    # ECS's service deployment. Empty if there is none, it lags behind the service, or it cannot be read.
    record: Json = field(default_factory=dict)
    # What that deployed, in the shape of an item of the service's `deployments`, even if it has left that list.
    target: Json = field(default_factory=dict)
    way_back: WayBack | None = None
    # True in a run that has released, if the run has not changed what this service runs.
    spared: bool = False
    # What has been read so far, to spare the next poll: ECS's records, newest first, and the revisions by ARN.
    history: Sequence[Json] = ()
    revisions: Mapping[str, Json] = field(default_factory=dict)

    @property
    def status(self) -> str:
        return self.record.get("status", "")

    @property
    def paused_at(self) -> str | None:
        """The id of the hook that awaits an answer."""
        hooks = self.record.get("lifecycleHookDetails", []) if self.status in UNDER_WAY else []
        return next((hook.get("hookId") for hook in hooks if hook.get("status") == "AWAITING_ACTION"), None)


def releases_in(current: Live | None) -> dict[str, Release]:
    return current["releases"] if current else {}


@dataclass(frozen=True)
class ReleaseReader:
    task: Task
    cluster: str
    rolling_back: bool

    def services(self, releases: list[Release]) -> list[Release]:
        """The releases with their services read again."""
        found = SERVICE.find_many(self.task.aws, [release.name for release in releases], self.cluster)
        active = {name: service for name, service in found.items() if is_active(service)}
        return [replace(release, service=active.get(release.name, {})) for release in releases]

    def records(self, releases: list[Release]) -> list[Release]:
        """The releases with their deployments read again."""
        aws = self.task.aws
        unlisted = [release.name for release in releases if _has_history(release) and not self._latest(release)]
        listed = dict(zip(unlisted, aws.overlap(self._list, unlisted), strict=True))
        releases = [
            replace(one, history=listed.get(one.name, one.history) if _has_history(one) else ()) for one in releases
        ]
        # The oldest record names what ran before the history begins.
        ends = (0, -1) if self.rolling_back else (0,)
        arns = dict.fromkeys(one.history[end][_ARN] for one in releases if one.history for end in ends)
        parts = aws.overlap(self._describe, batches(arns, DESCRIBE_LIMIT))
        described = {record.get(_ARN): record for part in parts for record in part}
        return [self._with_record(release, described) for release in releases]

    def revisions(self, releases: list[Release]) -> list[Release]:
        """The releases with the revisions that their records name. Each is read once."""
        wanted = {one.name: [arn for arn in self._named(one) if arn and arn not in one.revisions] for one in releases}
        found = describe_revisions(self.task.aws, [arn for arns in wanted.values() for arn in arns])
        return [replace(one, revisions={**one.revisions, **pick(found, *wanted[one.name])}) for one in releases]

    def _latest(self, release: Release) -> Json:
        """The record of the service's latest deployment, if the history has it."""
        # A wait stays with the deployment that it first saw, so that another's success is not taken for its own.
        is_followed = not self.rolling_back and release.record
        history = release.history
        return history[0] if history and (is_followed or _is_latest(history[0], release.service)) else {}

    def _with_record(self, release: Release, described: Mapping[str | None, Json]) -> Release:
        history = [record | described.get(record[_ARN], {}) for record in release.history]
        record = self._latest(replace(release, history=history))
        revisions = dict(release.revisions)
        if self.rolling_back and release.status in UNDER_WAY and record.get("status") not in UNDER_WAY:
            # It was read before its deployment ended, and so perhaps before its digests were known.
            revisions.pop(_target_arn(release.record), None)
        return replace(release, history=history, record=record, revisions=revisions)

    def _list(self, name: str) -> list[Json]:
        params = {"cluster": self.cluster, "service": name, "maxResults": HISTORY}
        found = self.task.aws.items("ecs:ListServiceDeployments", params, "serviceDeployments", *_GONE)
        records = list(islice(found, HISTORY))
        if all("createdAt" in record for record in records):
            records.sort(key=lambda record: record["createdAt"], reverse=True)
        return records

    def _describe(self, arns: list[str]) -> list[Live]:
        params = {"serviceDeploymentArns": arns}
        return describe(self.task.aws, "ecs:DescribeServiceDeployments", params, "serviceDeployments")

    def _named(self, release: Release) -> list[str]:
        if self.rolling_back:
            return [*(arn for _status, arn in _past(release)), dig(release.service, f"{PREDICTED}.revision")]
        return [] if _listed(release.record, release.service) else [_target_arn(release.record)]


def interpreted(release: Release, rolling_back: bool, of_run: dict[str, list[str]] | None) -> Release:
    """With what follows from the reads. `of_run` has this run's deployments, if it has released."""
    service, record = release.service, release.record
    if predicted := dig(service, f"{PREDICTED}.deployments") or []:
        record, target = {_ARN: PLACEHOLDER, "status": predicted[-1]["status"]}, primary_of(service)
    else:
        target = _listed(record, service) or _unlisted_target(release)
    release = replace(release, record=record, target=target, way_back=None, spared=False)
    if not (rolling_back and service):
        return release
    started = [_number(item) for item in (of_run or {}).get(service.get("serviceArn", ""), [])]
    history = _history(release, started) if record else []
    if of_run is None:
        return replace(release, way_back=way_back(history) if history else None)
    if not (started or any(item.get("released") for item in predicted)):
        return replace(release, spared=True)
    listed = {_number(arn) for _status, arn in _past(release)}
    if not any(deployed.ours for deployed in history) or not listed.issuperset(started):
        # The history lags behind this run's deployment, or cannot be read.
        return release
    way = way_back_of_run(history)
    return replace(release, way_back=way, spared=way is None)


def _has_history(release: Release) -> bool:
    return bool(release.service) and controller_of(release.service) == "ECS"


def _past(release: Release) -> list[tuple[str, str]]:
    """The status and revision of each deployment, oldest first."""
    history = release.history[::-1]
    sources = history[0].get("sourceServiceRevisions", []) if history else []
    before = [("SUCCESSFUL", source["arn"]) for source in sources] if len(sources) == 1 else []
    return before + [(record["status"], _target_arn(record)) for record in history]


def _unlisted_target(release: Release) -> Json:
    arn = _target_arn(release.record)
    identity = given(id=f"ecs-svc/{_number(arn)}" if arn else None) | pick(release.record, "createdAt")
    return identity | pick(release.revisions.get(arn, {}), "taskDefinition")


def _history(release: Release, started: list[str]) -> list[Deployed]:
    """Empty unless every revision from the latest back to some earlier one can be read."""
    history: list[Deployed] = []
    for status, arn in _past(release):
        revision = release.revisions.get(arn, {})
        deployed = Deployed(status, settings_of(revision), images_of(revision), _number(arn) in started)
        history = [*history, deployed] if "taskDefinition" in revision else []
    settings = settings_of(release.revisions.get(dig(release.service, f"{PREDICTED}.revision"), {}))
    for predicted in dig(release.service, f"{PREDICTED}.deployments") or []:
        settings = deepcopy(settings)
        for path, value in predicted["sets"].items():
            put(settings, path, value)
        if predicted["status"] == "ROLLBACK_SUCCESSFUL":
            history[-1:] = [replace(item, status=predicted["status"]) for item in history[-1:]]
        else:
            history.append(Deployed(predicted["status"], settings_of(settings), ours="released" in predicted))
    return history


def _target_arn(record: Json) -> str:
    return record.get("targetServiceRevisionArn") or dig(record, "targetServiceRevision.arn") or ""


def _number(reference: str) -> str:
    """A deployment, ecs-svc/NUMBER, and its service revision end in the same number."""
    return reference.rpartition("/")[2]


def _listed(record: Json, service: Json) -> Json:
    wanted = _number(_target_arn(record))
    return next(
        (item for item in service.get("deployments", []) if wanted and _number(item.get("id", "")) == wanted), {}
    )


def _is_latest(record: Json, service: Json) -> bool:
    """The history can lag behind the service. Its newest record is then of the deployment before."""
    primary = primary_of(service)
    if not primary or _listed(record, service) is primary or earlier(primary, record):
        return True
    rolled_back = record.get("status", "").startswith("ROLLBACK")
    restoring = "rolling back" in primary.get("rolloutStateReason", "")
    return rolled_back and (restoring or earlier(primary, record, "createdAt", "finishedAt"))
