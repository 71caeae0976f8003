"""The plan for a service's autoscaling. No step sets the service's count."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise

from ..._core.compare.fields import options_of, request_of
from ..._core.compare.plan import Desired, Effect, Harm, Leftover, Plan, Policy, Step, retrying
from ..._core.compare.planning import plan_changes, plan_creation
from ..._core.compare.tags import ADOPT, STACK_TAG
from ..._core.errors import Failure, KnownError
from ..._core.input.limits import check_range
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, dig, given, pick, without
from ..common.cron import time_of_run
from .kind import (
    LABEL,
    LISTINGS,
    METRIC,
    POLICIES,
    REGISTER,
    REQUESTS,
    SCHEDULED,
    STEP_SCALING,
    STEPS,
    TABLE,
    TAGS,
    TARGET_TRACKING,
    TRACKING,
    Listing,
    as_options,
    cluster_in,
    mark_of,
    target_id,
    target_name,
)

NOT_FOUND = KnownError("ObjectNotFoundException", retry_for=60)
_BUSY = KnownError("ConcurrentUpdateException")
# The first target of an account creates the linked role, and a new service takes a moment to be seen.
_REGISTERING = retrying(
    _BUSY,
    KnownError("ValidationException", "Unable to assume IAM role", retry_for=120),
    KnownError("ValidationException", "ECS service doesn't exist", retry_for=30),
)
_NO_ACCESS_YET = KnownError("FailedResourceAccessException", retry_for=120)
_PUTTING = retrying(_BUSY, NOT_FOUND, _NO_ACCESS_YET)
_DELETING = Policy(retry_on=[_BUSY, _NO_ACCESS_YET], skip_on=[NOT_FOUND])
_BOUNDS = {"MinCapacity": "min_capacity", "MaxCapacity": "max_capacity"}


def requested_items(listing: Listing, items: list[Options]) -> dict[str, Json]:
    """The request for each item of the option, by name."""
    check_range(items, None, listing.most, listing.option)
    requests: dict[str, Json] = {}
    for item in items:
        try:
            request = listing.table.for_creation(listing.table.request(item))
            _CHECKS[listing.option](request)
        except Failure as failure:
            raise Failure(f"'{item['name'][:80]}' of {listing.option}: {failure.message}") from None
        if requests.setdefault(item["name"], request | listing.marks) != request | listing.marks:
            raise Failure(f"{listing.option} has two items named '{item['name']}'.")
    metrics = [(dig(request, METRIC), dig(request, LABEL)) for request in requests.values() if dig(request, METRIC)]
    if len(set(metrics)) < len(metrics):
        raise Failure(f"{listing.option} tracks one metric twice, which AWS does not allow.")
    return requests


def check_bounds(bounds: Json) -> None:
    least, most = bounds.get("MinCapacity", 0), bounds.get("MaxCapacity", math.inf)
    if least > most:
        raise Failure(f"min_capacity ({least}) would be above max_capacity ({most}).")


def _check_tracking(policy: Json) -> None:
    metric = dig(policy, METRIC)
    if bool(metric) == ("CustomizedMetricSpecification" in policy[TRACKING]):
        raise Failure("give exactly one of metric and customized_metric.")
    if metric and metric != REQUESTS and not metric.startswith("ECS"):
        raise Failure(f"metric must be cpu, memory, requests or AWS's name of an ECS metric, not '{metric[:80]}'.")
    if dig(policy, LABEL) and metric != REQUESTS:
        raise Failure("resource_label is only for metric: requests.")


def _check_steps(policy: Json) -> None:
    settings = policy[STEPS]
    if "MinAdjustmentMagnitude" in settings and settings["AdjustmentType"] != "PercentChangeInCapacity":
        raise Failure("min_adjustment_magnitude needs adjustment_type: PercentChangeInCapacity.")
    steps = settings["StepAdjustments"]
    if settings["AdjustmentType"] == "ExactCapacity" and any(step["ScalingAdjustment"] < 0 for step in steps):
        raise Failure("with adjustment_type: ExactCapacity, no adjustment can be negative.")
    ranges = sorted(
        (step.get("MetricIntervalLowerBound", -math.inf), step.get("MetricIntervalUpperBound", math.inf))
        for step in steps
    )
    if (-math.inf, math.inf) in ranges or any(low >= high for low, high in ranges):
        raise Failure("each step needs a lower_bound, an upper_bound, or a lower_bound below its upper_bound.")
    if any(before[1] != after[0] for before, after in pairwise(ranges)):
        raise Failure("steps must not overlap or leave a gap: each lower_bound is the upper_bound of the step below.")
    if -math.inf < ranges[0][0] < 0 or 0 < ranges[-1][1] < math.inf:
        raise Failure("the step furthest from the alarm's threshold must be open: omit its outer bound.")


def _check_action(action: Json) -> None:
    if "ScalableTargetAction" not in action:
        raise Failure("give min_capacity, max_capacity or both.")
    check_bounds(action["ScalableTargetAction"])
    if "EndTime" in action and action["EndTime"] <= action.get("StartTime", ""):
        raise Failure("end_time must be after start_time.")


_CHECKS = {TARGET_TRACKING.option: _check_tracking, STEP_SCALING.option: _check_steps, SCHEDULED.option: _check_action}


def plan(desired: Desired, current: Live | None) -> Plan:
    """The facts are the `items` of each list that the task gives, and the time `now`."""
    if desired.absent:
        step = Step("application-autoscaling:DeregisterScalableTarget", _identity(desired), ["state"], _DELETING)
        if not current:
            return Plan()
        step = replace(step, effects=_alarms_of(current.get(POLICIES, [])))
        return Plan([step], as_options(current), {}, kind="delete")
    target = (
        _plan_adoption(desired, current) + _plan_target(desired, current) if current else _plan_registration(desired)
    )
    return target + _plan_items(desired, current or Live())


def _identity(desired: Desired) -> Json:
    return target_id(target_name(cluster_in(desired.options), desired.options["service"]))


def _plan_registration(desired: Desired) -> Plan:
    mark = given(Tags=pick(desired.options, STACK_TAG) or None)
    marked = replace(desired, request=desired.request | mark)
    return plan_creation(TABLE, marked, lambda request, options: [_register(desired, request, request, options)])


def _plan_adoption(desired: Desired, current: Live) -> Plan:
    mark = pick(desired.options, STACK_TAG)
    if not mark or mark_of(current) in (None, mark[STACK_TAG]):
        return Plan()
    step = Step("application-autoscaling:TagResource", {"ResourceARN": current[TABLE.arn], TAGS: mark}, [ADOPT])
    return Plan([step], sets={TAGS: current[TAGS] | mark})


def _plan_target(desired: Desired, current: Live) -> Plan:
    """A scheduled action works by overwriting the bounds, so a bound that has its value is that action's doing."""
    held = _set_by_schedule(desired, current)
    restoring = {bound: name for bound in held if (name := _restored_by(desired, bound))}
    warnings = [
        f"{_BOUNDS[bound]} is {current[bound]} now, as scheduled action '{held[bound]}' of this task sets it."
        f" Action '{name}' returns it to {desired.request[bound]}."
        for bound, name in restoring.items()
    ]
    changes = TABLE.changes(without(desired.request, *restoring), current)
    if not changes:
        return Plan(warnings=warnings)
    request = request_of(changes)
    if "SuspendedState" in request:
        request["SuspendedState"] = current.get("SuspendedState", {}) | request["SuspendedState"]
    step = _register(desired, request, current | request, options_of(changes))
    if undone := without(held, *restoring):
        options = ", ".join(_BOUNDS[bound] for bound in undone)
        way_out = f"Give create_only: [{options}] to leave that to the schedule"
        harm = Harm("undoes what a scheduled action has set", names=sorted(set(undone.values())), way_out=way_out)
        step = replace(step, effects=[harm])
    return replace(plan_changes(changes, [step]), warnings=warnings)


def _register(desired: Desired, request: Json, after: Json, options: list[str]) -> Step:
    check_bounds(after)
    return Step(REGISTER, _identity(desired) | request, options, _REGISTERING)


def _set_by_schedule(desired: Desired, current: Live) -> dict[str, str]:
    """The bounds that differ from the task's and have the value of an action that stays, each with that action."""
    suspended = current.get("SuspendedState", {}) | desired.request.get("SuspendedState", {})
    if suspended.get("ScheduledScalingSuspended"):
        return {}
    live = SCHEDULED.live(current)
    staying = desired.facts["items"].get(SCHEDULED.option, live)
    return {
        bound: name
        for bound in pick(desired.request, *pick(current, *_BOUNDS))
        for name in sorted(live.keys() & staying.keys())
        if desired.request[bound] != current[bound]
        and all(_sets(actions[name], bound) == current[bound] for actions in (live, staying))
        and _holds(live[name], desired.facts["now"], lowering=desired.request[bound] < current[bound])
    }


def _holds(action: Json, now: str, lowering: bool) -> bool:
    """One that has yet to run has set nothing. One that will not run again holds only the capacity that it added."""
    first = time_of_run(action["Schedule"], action.get("Timezone", "UTC")) or action.get("StartTime", "")
    return first <= now and (lowering or _recurs(action, now))


def _recurs(action: Json, now: str) -> bool:
    in_force = action.get("StartTime", "") <= now and ("EndTime" not in action or now < action["EndTime"])
    return in_force and not action["Schedule"].startswith("at(")


def _restored_by(desired: Desired, bound: str) -> str | None:
    """A recurring action of the task that sets the bound to the task's own value."""
    for name, action in desired.facts["items"].get(SCHEDULED.option, {}).items():
        if _sets(action, bound) == desired.request[bound] and _recurs(action, desired.facts["now"]):
            return name
    return None


def _sets(action: Json, bound: str) -> int | None:
    return dig(action, f"ScalableTargetAction.{bound}")


def _plan_items(desired: Desired, current: Live) -> Plan:
    """Deletions go last, so that a refused policy does not leave the service without one, unless they make room."""
    deletions: list[tuple[Step, Json]] = []
    puts: list[Step] = []
    shown = Plan()
    members = {listing.member: current.get(listing.member, []) for listing in LISTINGS}
    for listing in LISTINGS:
        wanted, live = desired.facts["items"].get(listing.option), listing.live(current)
        if wanted is None:
            continue
        gone = sorted(live.keys() - wanted.keys())
        new = {name: wanted[name] for name in sorted(wanted) if _differs(listing, wanted[name], live.get(name))}
        identity, cause = _identity(desired), [listing.option]
        for name in gone:
            left = [*_alarms_of([live[name]]), *_bounds_left_by(live[name], desired, current)]
            deletions.append((Step(listing.delete, identity | {listing.key: name}, cause, _DELETING, left), live[name]))
        puts += [Step(listing.table.action, identity | item, cause, _PUTTING) for item in new.values()]
        if gone or new:
            before = {listing.option: listing.show(live)} if current else {}
            shown += Plan((), before, {listing.option: listing.show(without(live, *gone) | new)})
            members[listing.member] = _items_after(listing, members[listing.member], gone, new, live)
    names = [policy["PolicyName"] for policy in members[POLICIES]]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Failure(f"there would be two policies of different types named '{twice}'. Rename or remove one.")
    crowded = any(len(members[listing.member]) + len(deletions) > listing.most for listing in LISTINGS)
    first = [step for step, item in deletions if crowded or any(_clash(item, put.params) for put in puts)]
    last = [step for step, _item in deletions if step not in first]
    return replace(shown, steps=[*first, *puts, *last], sets=members)


def _clash(old: Json, new: Json) -> bool:
    """AWS allows one policy for a name, and one for a metric."""
    custom = f"{TRACKING}.CustomizedMetricSpecification"
    same = any(dig(old, path) and dig(old, path) == dig(new, path) for path in ("PolicyName", METRIC))
    return same or bool(dig(old, custom) and dig(new, custom))


def _alarms_of(policies: list[Json]) -> list[Effect]:
    """AWS deletes the alarms that it made for target tracking, and not those behind step policies."""
    names = [alarm["AlarmName"] for policy in policies if STEPS in policy for alarm in policy.get("Alarms", [])]
    return [Leftover("CloudWatch alarms", len(names), names)] if names else []


def _bounds_left_by(action: Json, desired: Desired, current: Live) -> list[Effect]:
    """A bound that an action has set outlasts the action, unless the task gives that bound."""
    names = [
        f"{option} {current[bound]}"
        for bound, option in _BOUNDS.items()
        if bound in current and bound not in desired.request and _sets(action, bound) == current[bound]
    ]
    return [Leftover("bounds of a deleted scheduled action", names=names)] if names else []


def _differs(listing: Listing, wanted: Json, live: Json | None) -> bool:
    return live is None or bool(listing.table.changes(wanted, live, whole=True))


def _items_after(
    listing: Listing, items: list[Json], gone: list[str], new: dict[str, Json], live: dict[str, Json]
) -> list[Json]:
    arn = listing.table.arn
    replaced = [
        item for item in items if pick(item, *listing.marks) == listing.marks and item[listing.key] in (*gone, *new)
    ]
    added = [item | {arn: live.get(name, {}).get(arn, PLACEHOLDER)} for name, item in new.items()]
    return [item for item in items if item not in replaced] + added
