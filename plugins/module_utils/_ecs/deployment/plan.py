"""The writes that continue or roll back the latest deployments."""

from __future__ import annotations

from dataclasses import replace

from ..._core.aws.arns import name_of
from ..._core.compare.diff import show_changes
from ..._core.compare.fields import Change
from ..._core.compare.plan import Desired, Disruption, Plan, Step
from ..._core.errors import Failure
from ..._core.trees import Json, Live
from ..service.kind import SERVICE
from ..service.plan import UPDATE, update_step
from ..service.reading import as_request, controller_of
from ..service.rollout import definition_of
from .releases import Release, releases_in
from .returns import UNDER_WAY, WORKED, differences, moved_tags
from .verdicts import ENDED_BADLY, has_reached

STOP, CONTINUE = "ecs:StopServiceDeployment", "ecs:ContinueServiceDeployment"
_ROLLS_BACK = Disruption("rolls back a deployment")


def plan(desired: Desired, current: Live | None) -> Plan:
    steps: list[Step] = []
    before: Json = {}
    after: Json = {}
    for name, release in releases_in(current).items():
        part = plan_release(desired, release)
        if part.steps:
            target = SERVICE.address(name, name_of(release.service.get("clusterArn", "")))
            steps += [replace(step, options=[f"services.{name}"], target=target) for step in part.steps]
            before[name], after[name] = part.before, part.after
    return Plan(steps, {"services": before}, {"services": after}) if steps else Plan()


def plan_release(desired: Desired, release: Release) -> Plan:
    options, way = desired.options, release.way_back
    if release.spared:
        return Plan()
    if options["state"] == "rolled_back" and not (way and way.taken):
        return _plan_rollback(release, options["wait"])
    if not (options["resume"] and release.paused_at) or has_reached(release, options.get("stage")):
        return Plan()
    step = Step(CONTINUE, _hook(release) | {"action": "CONTINUE"}, effects=[Disruption("continues a deployment")])
    return Plan([step], {"deployment": "paused"}, {"deployment": "continued"})


def check_way_back(release: Release) -> None:
    """Refuse a service that cannot be rolled back."""
    subject = f"service '{release.name}' cannot be rolled back"
    if (controller := controller_of(release.service)) != "ECS":
        raise Failure(f"{subject}: its deployments belong to the {controller} controller.")
    way_out = "Deploy the revision that you want with ecs_service."
    if not (way := release.way_back):
        raise Failure(f"{subject}: ECS has no record of its latest deployment. {way_out}")
    if way.overtaken:
        raise Failure(
            f"{subject}: a deployment of {definition_of(way.latest)}, which this run did not start, has replaced this"
            f" run's. {way_out}"
        )
    if _is_due(release) and not (way.target or way.taken):
        raise Failure(
            f"{subject}: no deployment before that of {definition_of(way.latest)} is known to have worked. {way_out}"
        )


def restored(release: Release) -> list[Change]:
    way = release.way_back
    return differences(way.target, way.latest) if way and way.target else []


def _is_due(release: Release) -> bool:
    return release.status in (*UNDER_WAY, WORKED, *ENDED_BADLY)


def _plan_rollback(release: Release, wait: bool) -> Plan:
    if not (release.way_back and release.way_back.target and _is_due(release)):
        return Plan()
    # Also when the plan is made again: a deployment may have ended before it could be stopped.
    check_way_back(release)
    changes = restored(release)
    effects = [_ROLLS_BACK]
    if release.paused_at:
        step = Step(CONTINUE, _hook(release) | {"action": "ROLLBACK"})
    elif release.status in UNDER_WAY:
        step = Step(STOP, {"serviceDeploymentArn": release.record["serviceDeploymentArn"], "stopType": "ROLLBACK"})
    elif release.way_back.futile or (release.way_back.moved and not wait):
        # A return that restores only some images fails once it has ended, which takes a wait.
        raise Failure(f"service '{release.name}' cannot be rolled back: {moved_tags(release.way_back)}")
    else:
        if moved := list(release.way_back.moved):
            effects.append(Disruption("cannot restore images whose tags have moved", names=moved))
        step = update_step(changes, release.way_back.target, as_request(release.service), force=False)
        # What failed may have had the very settings that worked, and then only force starts a deployment.
        if not changes:
            step = Step(UPDATE, step.params | {"forceNewDeployment": True}, policy=replace(step.policy, once=True))
    before, after = show_changes(changes)
    before, after = {"deployment": release.status.lower()} | before, {"deployment": "rolled_back"} | after
    return Plan([replace(step, effects=effects)], before, after)


def _hook(release: Release) -> Json:
    return {"serviceDeploymentArn": release.record["serviceDeploymentArn"], "hookId": release.paused_at}
