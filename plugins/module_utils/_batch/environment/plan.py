"""The plan for a compute environment."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..._core.aws.arns import name_of
from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Desired, Disruption, Plan, Policy, Step, retrying
from ..._core.compare.planning import plan_creation, plan_deletion, plan_update
from ..._core.compare.rules import overlay
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Options, Request, dig, pick, without
from ..common.kinds import BEING_MODIFIED, NAME_TAKEN
from ..common.resource import removal_steps
from . import draining
from .changes import (
    differences,
    refuse_fixed,
    refuse_ineffective,
    refuse_pinned_image,
    refuse_replacement,
    refuse_shrinking,
    replacing_instances,
    update_request,
    vcpus_above_maximum,
    why_irreplaceable,
)
from .checks import (
    SERVICE_LINKED_ROLE,
    applicable,
    check_creation,
    check_resources,
    is_service_linked,
)
from .kind import (
    CREATE,
    DESCRIBE,
    EC2,
    LATEST_IMAGE,
    REFRESH,
    RESOURCES,
    TABLE,
    UPDATE,
    is_outdated,
    is_up_to_date,
    type_of,
)
from .launch_templates import NO_TEMPLATE, check_template

REPLACES_INSTANCES = Disruption("replaces instances")
# Batch goes on saying this for a while after a queue has been deleted or has let go.
HAS_QUEUE = KnownError("ClientException", "found existing JobQueue relationship")
# A refresh need leave no mark in a description, so the read adds this one.
REFRESHED = "refreshed"
TO_LATEST = "updateToLatestImageVersion"


def plan(desired: Desired, current: Live | None) -> Plan:
    if not desired.absent:
        return _plan_update(desired, current) if current else _plan_creation(desired)
    if current is None:
        return Plan()
    steps = removal_steps(UPDATE, "batch:DeleteComputeEnvironment", _identity(desired.options), current, HAS_QUEUE)
    return plan_deletion(TABLE, current, steps)


def _plan_creation(desired: Desired) -> Plan:
    request = _applicable(desired, type_of(desired.request))
    if resources := request.pop(RESOURCES, None):
        request[RESOURCES] = {key: item for key, item in resources.items() if item not in ("", [], {}, NO_TEMPLATE)}
    check_creation(request)
    if template := dig(request, f"{RESOURCES}.launchTemplate"):
        check_template(template)
    creation = plan_creation(TABLE, replace(desired, request=request), partial(_create, desired.options))
    return creation + Plan(warnings=_later_limits(request))


def _later_limits(request: Json) -> list[str]:
    """What a new environment could never change, for a reason that its task does not show."""
    causes = []
    if dig(request, f"{RESOURCES}.allocationStrategy") is None:
        causes.append("without allocation_strategy it gets BEST_FIT (give BEST_FIT_PROGRESSIVE, for example)")
    if not is_service_linked(request.get("serviceRole")):
        causes.append("it has a service_role of its own (omit the option)")
    if not causes or type_of(request) not in EC2:
        return []
    return [
        f"AWS will refuse every later change of its image, instance types or network, since {' and '.join(causes)}."
    ]


def _create(given: Options, request: Request, options: list[str]) -> list[Step]:
    # AWS creates only enabled environments, and takes an update policy only in an update.
    later = differences(pick(request, "state", "updatePolicy"), {"state": "ENABLED"})
    params: Json = without(request, "updatePolicy") | {"state": "ENABLED"}
    if type_of(params) in EC2:
        params[RESOURCES] = {"minvCpus": 0} | params[RESOURCES]
    # AWS would look for a bare name at the root path, and makes the service-linked role only if none is given.
    if params.get("serviceRole") == SERVICE_LINKED_ROLE:
        del params["serviceRole"]
    causes = [option for option in options if option not in options_of(later)]
    return [Step(CREATE, params, causes, retrying(NAME_TAKEN)), *_update(given, later, params)]


def _plan_update(desired: Desired, current: Live) -> Plan:
    if REFRESHED in current:
        desired = replace(desired, options=without(desired.options, REFRESH, LATEST_IMAGE))
    if draining.resumes(desired, current):
        enabling = replace(desired, request=Request({"state": "ENABLED"} | desired.request))
        return draining.with_mark_removed(_plan_changes(enabling, current), current)
    unfinished = "a drain has disabled it and not finished. drain: true, or compute_environment_state, ends that."
    return _plan_changes(desired, current) + Plan(warnings=[unfinished] if draining.is_marked(current) else [])


def _plan_changes(desired: Desired, current: Live) -> Plan:
    request, options = desired.request, desired.options
    if RESOURCES in request and not type_of(current):
        raise Failure(f"the reply to {DESCRIBE} lacks the compute resources, so they cannot be compared.")
    # A change of kind comes first, because it explains every other difference.
    refuse_fixed(TABLE.changes(pick(request, "type"), {"type": "MANAGED"} | current), current)
    refuse_fixed(TABLE.changes({RESOURCES: pick(request.get(RESOURCES, {}), "type")}, current), current)
    changes = differences(without(_applicable(desired, type_of(current)), "type"), current)
    after = overlay(request_of(changes), current)
    refuse_ineffective(changes, after)
    refuse_fixed(changes, current)
    refuse_replacement(replacing_instances(changes, current), current)
    refuse_pinned_image(options, after)
    if too_many := vcpus_above_maximum(request, current):
        refuse_shrinking(changes, too_many, current, drain=options.get("drain", False))
    refresh = _needs_refresh(options, after)
    steps = _update(options, changes, current, refresh)
    replacing = any(REPLACES_INSTANCES in step.effects for step in steps)
    warnings = []
    if options.get(LATEST_IMAGE) and not replacing and is_outdated(current):
        warnings.append(f"Batch has a newer image. No instance is replaced now, but {REFRESH}: true would do that.")
    if (replacing or too_many) and options.get("drain"):
        steps = draining.around(steps[0], desired, current)
    shown = Plan(before={REFRESH: False}, after={REFRESH: True}) if refresh else Plan()
    return plan_update(TABLE, desired, current, changes, steps) + shown + Plan(warnings=warnings)


def _update(given: Options, changes: list[Change], current: Json, refresh: bool = False) -> list[Step]:
    if not (changes or refresh):
        return []
    replacing = refresh or bool(replacing_instances(changes, current))
    causes = ({REFRESH: True} if refresh else {}) | (pick(given, LATEST_IMAGE) if replacing else {})
    options = [*options_of(changes), *causes]
    latest = {TO_LATEST: any(causes.values())} if causes else {}
    params = _identity(given) | update_request(changes, current, latest)
    if RESOURCES in params:
        check_resources(
            current.get(RESOURCES, {}) | params[RESOURCES], params[RESOURCES], "eksConfiguration" in current
        )
    policy = Policy(retry_on=[BEING_MODIFIED], once=replacing)
    return [Step(UPDATE, params, options, policy, [REPLACES_INSTANCES] if replacing else [])]


def _needs_refresh(options: Options, environment: Json) -> bool:
    if not options.get(REFRESH):
        return False
    if not type_of(environment):
        raise Failure(f"the reply to {DESCRIBE} lacks the compute resources, so no instance is replaced.")
    if is_up_to_date(environment):
        return False
    if obstacle := why_irreplaceable(environment, []):
        raise Failure(f"cannot {REFRESH}: {obstacle}. {TABLE.way_out}")
    return True


def _identity(options: Options) -> Json:
    return {"computeEnvironment": name_of(options["compute_environment_name"])}


def _applicable(desired: Desired, kind: str) -> Request:
    for option in (LATEST_IMAGE, REFRESH):
        if desired.options.get(option) and kind and kind not in EC2:
            raise Failure(f"an environment of type {kind} does not take {option}.")
    return applicable(desired.request, kind)
