"""How a service's latest deployment stands against what the task asks for, and what the task says of it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.trees import Json, Options, dig, given
from ..service.diagnosis import diagnose, say_what_was_deployed
from ..service.reading import controller_of, primary_of
from ..service.rollout import definition_of, deployment_progress, earlier, events_since, quoted, task_set_progress
from .releases import Release
from .returns import UNDER_WAY, WORKED, moved_tags

# In the order in which a deployment passes them.
STAGES = (
    "RECONCILE_SERVICE",
    "PRE_SCALE_UP",
    "SCALE_UP",
    "POST_SCALE_UP",
    "TEST_TRAFFIC_SHIFT",
    "POST_TEST_TRAFFIC_SHIFT",
    "PRE_PRODUCTION_TRAFFIC_SHIFT",
    "PRODUCTION_TRAFFIC_SHIFT",
    "POST_PRODUCTION_TRAFFIC_SHIFT",
    "BAKE_TIME",
    "CLEAN_UP",
)
ROLLING_BACK = ("ROLLBACK_REQUESTED", "ROLLBACK_IN_PROGRESS", "STOP_REQUESTED")
ROLLED_BACK = "ROLLBACK_SUCCESSFUL"
ENDED_BADLY = ("STOPPED", "ROLLBACK_FAILED")
# How many services a progress line names, and a failure explains in depth.
NAMED = 5


@dataclass(frozen=True)
class Verdict:
    # One of the statuses that the module returns.
    status: str
    words: str
    met: bool = False
    failed: bool = False

    @property
    def final(self) -> bool:
        return self.met or self.failed


def judge(release: Release, options: Options) -> Verdict:
    if not release.service:
        return Verdict("missing", "it does not exist.", failed=True)
    if release.spared:
        return Verdict("unchanged", "this run has not changed what it runs.", met=True)
    if options["state"] == "rolled_back":
        return _of_rollback(release)
    if controller_of(release.service) != "ECS":
        waiting_for = task_set_progress(release.service, lambda _text: None)
        return Verdict("in_progress", waiting_for) if waiting_for else Verdict("completed", "it is steady.", met=True)
    return _of_record(release, options.get("stage")) if release.status else _of_service(release.service)


def has_reached(release: Release, stage: str | None) -> bool:
    if stage is None:
        return False
    current = release.record.get("lifecycleStage")
    if current not in STAGES:
        # A pause at an unknown stage may be the very one that was asked for.
        return bool(release.paused_at)
    return STAGES.index(current) >= STAGES.index(stage) or _is_past_earlier_pauses(release, current, stage)


def _is_past_earlier_pauses(release: Release, current: str, stage: str) -> bool:
    """ECS's list of reported stages lacks PRE_PRODUCTION_TRAFFIC_SHIFT, so a pause there may show as the one before."""
    if not (release.paused_at and (current, stage) == ("POST_TEST_TRAFFIC_SHIFT", "PRE_PRODUCTION_TRAFFIC_SHIFT")):
        return False
    hooks = dig(release.service | release.record, "deploymentConfiguration.lifecycleHooks") or []
    pauses = [name for hook in hooks if hook.get("targetType") == "PAUSE" for name in hook.get("lifecycleStages", [])]
    # Not every deployment passes RECONCILE_SERVICE.
    before = [name for name in pauses if name in STAGES[1 : STAGES.index(stage)]]
    details = [item for item in release.record.get("lifecycleHookDetails", []) if item.get("targetType") == "PAUSE"]
    passed = [item for item in details if item.get("status") in ("SUCCEEDED", "TIMED_OUT")]
    return stage in pauses and (current not in pauses or len(passed) >= len(before))


def _of_record(release: Release, stage: str | None) -> Verdict:
    subject, primary = f"deployment of {definition_of(release.target)}", primary_of(release.service)
    if release.status == WORKED:
        # The service may be a moment behind its record.
        unlisted = "status" not in release.target and earlier(primary, release.record)
        if unlisted or release.target.get("rolloutState") == "IN_PROGRESS":
            return Verdict("in_progress", _counts(release.service))
        return Verdict("completed", f"{subject} completed.", met=True)
    # Until the service shows the rollback, its primary deployment is the one that failed.
    to = f" to {definition_of(primary)}" if primary and primary is not release.target else ""
    if release.status == ROLLED_BACK:
        return Verdict("rolled_back", f"{subject} was rolled back{to}.{_reason(release)}", failed=True)
    if release.status in ROLLING_BACK:
        return Verdict("rolling_back", f"{subject} is being rolled back{to}.{_reason(release)}", failed=True)
    if release.status in ENDED_BADLY or release.target.get("rolloutState") == "FAILED":
        return Verdict("failed", f"{subject} did not complete.{_reason(release)}", failed=True)
    return _under_way(release, met=has_reached(release, stage))


def _of_service(service: Json) -> Verdict:
    """Without a record, the service's own deployments and events must tell."""
    primary = primary_of(service)
    if not primary:
        return Verdict("in_progress", "no deployment yet")
    subject, reason = f"deployment of {definition_of(primary)}", primary.get("rolloutStateReason", "")
    if primary.get("rolloutState") == "FAILED":
        return Verdict("failed", f"{subject} did not complete.{quoted(reason)}", failed=True)
    waiting_for = deployment_progress(service, primary)
    restored = re.compile(rf"rolling back to deployment(Id)? {re.escape(primary.get('id', '?'))}\b")
    abandoned = any(earlier(primary, item) for item in service.get("deployments", []))
    if abandoned or any(map(restored.search, [reason, *events_since(service, primary)])):
        status, verb = ("rolling_back", "is being") if waiting_for else ("rolled_back", "was")
        return Verdict(status, f"its latest deployment {verb} rolled back to {definition_of(primary)}.", failed=True)
    return (
        Verdict("in_progress", waiting_for) if waiting_for else Verdict("completed", f"{subject} completed.", met=True)
    )


def _of_rollback(release: Release) -> Verdict:
    way, primary = release.way_back, primary_of(release.service)
    # The service may be a moment behind its record.
    current, at_rest = definition_of(primary), primary.get("rolloutState") not in ("IN_PROGRESS", "FAILED")
    if way and way.taken:
        subject = f"the return to {definition_of(way.latest)}"
        if release.status in UNDER_WAY:
            return _under_way(release, "rolling_back")
        if release.status != WORKED:
            return Verdict("failed", f"{subject} did not complete.{_reason(release)}", failed=True)
        if way.moved:
            return Verdict(
                "failed", f"it has returned to {definition_of(way.latest)}, but {moved_tags(way)}", failed=True
            )
        if definition_of(way.latest) == current and at_rest:
            return Verdict("rolled_back", f"{subject} completed.", met=True)
    elif release.status == ROLLED_BACK and at_rest:
        return Verdict("rolled_back", f"it was rolled back to {current}.", met=True)
    elif release.status in ROLLING_BACK:
        return Verdict("rolling_back", _counts(release.service))
    elif release.status in ENDED_BADLY:
        return Verdict("failed", f"the rollback did not complete.{_reason(release)}", failed=True)
    elif release.status in UNDER_WAY:
        return _under_way(release)
    return Verdict("completed" if release.status == WORKED else "in_progress", "the rollback is not visible yet")


def _under_way(release: Release, status: str = "in_progress", met: bool = False) -> Verdict:
    stage = release.record.get("lifecycleStage")
    if release.paused_at:
        return Verdict("paused", f"paused at {stage or 'a hook'}", met)
    return Verdict(status, _counts(release.service) + (f", at {stage}" if stage else ""), met)


def _counts(service: Json) -> str:
    primary = primary_of(service)
    failures = f", {primary['failedTasks']} failed" if primary.get("failedTasks") else ""
    return f"{primary.get('runningCount', 0)} of {service.get('desiredCount', 0)} tasks running{failures}"


def _reason(release: Release) -> str:
    record = release.record
    return quoted(
        record.get("statusReason") or dig(record, "rollback.reason") or release.target.get("rolloutStateReason")
    )


def report(release: Release, options: Options) -> Json:
    verdict = judge(release, options)
    return {"name": release.name, "status": verdict.status, "detail": verdict.words} | given(
        task_definition=release.service.get("taskDefinition"),
        desired_count=release.service.get("desiredCount"),
        running_count=release.service.get("runningCount"),
        stage=release.record.get("lifecycleStage"),
        service_deployment_arn=release.record.get("serviceDeploymentArn"),
    )


def account_for(task: Task, failure: Failure, releases: dict[str, Release]) -> None:
    """Add each service that is not as asked to the failure, those that failed first."""
    reports = {name: report(release, task.options) for name, release in releases.items()}
    unmet = {name: verdict for name, release in releases.items() if not (verdict := judge(release, task.options)).met}
    for index, name in enumerate(sorted(unmet, key=lambda name: not unmet[name].failed)):
        release, verdict = releases[name], unmet[name]
        account = Failure(f"Service '{name}': {verdict.words}" + ("" if verdict.failed else "."))
        if verdict.status == "paused" and not task.options["resume"]:
            account.message += " Give resume: true to continue it."
        elif index < NAMED and release.service and not _missed_its_images(release):
            if not verdict.failed:
                say_what_was_deployed(account, _subject(release), {})
            diagnose(task, account, release.service, _subject(release), {})
        if index < NAMED or verdict.failed:
            failure.message += f" {account.message}"
        reports[name] |= account.details
    failure.details["services"] = list(reports.values())


def some(texts: list[str], separator: str) -> str:
    return separator.join(texts[:NAMED]) + (f" and {len(texts) - NAMED} more" if len(texts) > NAMED else "")


def _missed_its_images(release: Release) -> bool:
    """Its tasks are well, and have nothing to add."""
    return bool(release.way_back and release.way_back.taken and release.way_back.moved and release.status == WORKED)


def _subject(release: Release) -> Json:
    """The deployment or task set whose tasks would explain a failure."""
    service = release.service
    failed = (item for item in service.get("deployments", []) if item.get("rolloutState") == "FAILED")
    return release.target or next(failed, {}) or primary_of(service) or next(iter(service.get("taskSets", [])), {})
