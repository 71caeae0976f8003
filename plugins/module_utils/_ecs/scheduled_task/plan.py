"""The plan for a scheduled task, which keeps its runs where they were."""

from __future__ import annotations

import json
import re
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, timedelta

from ..._core.aws.model import input_shape
from ..._core.compare.fields import options_of
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Step, retrying
from ..._core.compare.planning import plan_changes, plan_creation, plan_deletion
from ..._core.compare.shapes import restrict
from ..._core.compare.tags import ADOPT, STACK_TAG
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Request, dig, pick, put, without
from ..common.cron import time_of_run, utc_time
from ..common.rules import on_fargate
from .kind import ECS, LAUNCH_TYPE, NETWORK, OVERRIDES, PLATFORM, PROVIDERS, TABLE, UPDATE, with_mark

START = "StartDate"
EXPRESSION = "ScheduleExpression"
_AT_ONCE = "runs the task at once"
_LONGEST_DESCRIPTION = 512
_NEW_ROLE = KnownError("ValidationException", "must allow AWS EventBridge Scheduler to assume the role", retry_for=120)


def _start_date(request: Json, live: Json, now: str) -> str:
    """The start date that a write must carry, or "" for none. `live` is empty for a new schedule.

    Scheduler starts a rate at once unless it is given a start date, and refuses a start date in the past.
    """
    expression = request.get(EXPRESSION) or live.get(EXPRESSION, "")
    if START in request:
        anchor = request[START]
    elif _period(expression) != _period(live.get(EXPRESSION, "")) and _only_keeps_the_phase(live):
        anchor = _text(live["CreationDate"])
    else:
        # A rate without a start date counts from its last write.
        written = _period(live.get(EXPRESSION, "")) and (live.get("LastModificationDate") or live.get("CreationDate"))
        anchor = live.get(START) or (_text(written) if written else "")
    if anchor > now or not anchor:
        return anchor
    if (period := _period(expression)) is None:
        return ""
    upcoming = _text(_time(anchor) + ((_time(now) - _time(anchor)) // period + 1) * period)
    end = request.get("EndDate", live.get("EndDate"))
    return "" if end and upcoming >= end else upcoming


def _starts_as_asked(request: Json, live: Json, now: str) -> bool:
    """Whether the live start date has the effect of one in the past that the task gives."""
    wanted, actual = _start_date(request, live, now), _start_date({}, live, now)
    return wanted == actual


def run_at_once(request: Json, live: Json, sent: Json, now: str) -> list[Effect]:
    """What a write starts besides the runs to come."""
    expression = sent[EXPRESSION]
    if sent.get("State") == "DISABLED":
        return []
    if once := time_of_run(expression, sent.get("ScheduleExpressionTimezone", "UTC")):
        if once > now:
            return []
        way_out = "The time of its one run has passed. Give a later one, or enabled: false, or state: absent"
        return [Harm("may run the task at once", way_out=way_out)]
    if not _period(expression) or START in sent or sent.get("EndDate", "9") <= now:
        return []
    if request.get(START) == "" or not _period(live.get(EXPRESSION, "")):
        return [Disruption(_AT_ONCE)]
    return [Harm(_AT_ONCE, way_out="No run is left before end_date. Give a later one, or enabled: false")]


def _only_keeps_the_phase(live: Json) -> bool:
    """Whether the start date is one that an update sent: the next run, counted from the schedule's creation."""
    period = _period(live.get(EXPRESSION, ""))
    if not (period and {START, "CreationDate", "LastModificationDate"} <= live.keys()):
        return False
    start, created, written = (_time(_text(live[name])) for name in (START, "CreationDate", "LastModificationDate"))
    return (start - created) % period <= timedelta(seconds=1) and start - written <= period


def _period(expression: str) -> timedelta | None:
    """A day is 24 hours, whatever the time zone does."""
    found = re.fullmatch(r"rate\(\s*([1-9]\d{0,5})\s*(minute|hour|day)s?\s*\)", expression.lower())
    return timedelta(**{f"{found[2]}s": int(found[1])}) if found else None


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text)


def _text(time: datetime | str) -> str:
    return utc_time(time, "start_date")


def plan(desired: Desired, current: Live | None) -> Plan:
    """In the request, "" removes a member. The one fact is `now`, which places the next run."""
    if current and dig(current, ECS) is None:
        raise Failure(
            f"a schedule of this name runs {dig(current, 'Target.Arn') or 'something else'}, not an ECS task."
        )
    if desired.absent:
        return plan_deletion(TABLE, current, [_delete(current)]) if current else Plan()
    now, live = desired.facts["now"], TABLE.view(current) if current else {}
    request, start = desired.request, _start_date(desired.request, live, now)
    if "" < request.get(START, "") <= now:
        as_asked = current and _starts_as_asked(request, live, now)
        request = without(request, START) if as_asked else request | {START: start}
    if current is None:
        marked = Request(_pruned(request) | pick(desired.options, STACK_TAG))
        creation = plan_creation(TABLE, replace(desired, request=marked), _create)
        return _with_timing(creation, desired, live)
    changes = [change for change in TABLE.changes(request, live) if (change.before, change.after) != (None, "")]
    adopts = desired.options.get(STACK_TAG) not in (None, live.get(STACK_TAG))
    if not (changes or adopts):
        return Plan()
    # AWS resets whatever an update leaves out.
    after = deepcopy(without(live, OVERRIDES)) | pick(desired.options, STACK_TAG)
    for change in changes:
        put(after, change.field.path, change.after)
    changes = [replace(change, after=None) if change.after == "" else change for change in changes]
    causes = [*options_of(changes), *([ADOPT] if adopts else [])]
    update = plan_changes(changes, [_write(UPDATE, after | {START: start}, causes)])
    return _with_timing(update, desired, live)


def _with_timing(plan: Plan, desired: Desired, live: Json) -> Plan:
    (step,) = plan.steps
    if step.params[EXPRESSION].startswith("at("):
        for path, option in ((START, "start_date"), ("EndDate", "end_date")):
            if plan.sets.get(path):
                raise Failure(f"{option} has no effect on a schedule that runs once. Remove it.")
    start, now = step.params.get(START, ""), desired.facts["now"]
    delayed = EXPRESSION in plan.sets and START not in desired.request and now < start == live.get(START)
    warnings = (
        [f"the new schedule begins at {start}, its start date. Give start_date to change that."] if delayed else []
    )
    computed = start not in ("", desired.request.get(START), live.get(START))
    effects = run_at_once(desired.request, live, step.params, now)
    step = replace(step, effects=effects, from_clock=[START] if computed else [])
    return replace(plan, steps=[step], warnings=warnings)


def _delete(schedule: Live) -> Step:
    return Step("scheduler:DeleteSchedule", pick(schedule, "Name", "GroupName"), ["state"])


def _create(request: Request, options: list[str]) -> list[Step]:
    return [_write(TABLE.action, request, options)]


def _write(action: str, schedule: Json, options: list[str]) -> Step:
    params = deepcopy(schedule)
    params["Description"] = with_mark(params.get("Description", ""), params.get(STACK_TAG, ""))
    if OVERRIDES in params:
        text = json.dumps(params[OVERRIDES], separators=(",", ":"), ensure_ascii=False)
        put(params, "Target.Input", text if params[OVERRIDES] else "")
    params = _pruned(restrict(params, input_shape(action)))
    _check(params)
    return Step(action, params, options, retrying(_NEW_ROLE))


def _pruned(tree: Json) -> Json:
    """Without what is empty, which AWS takes only as left out."""
    members = {name: _pruned(value) if isinstance(value, dict) else value for name, value in tree.items()}
    return {name: value for name, value in members.items() if value not in ("", [], {})}


def _check(schedule: Json) -> None:
    if (excess := len(schedule.get("Description", "")) - _LONGEST_DESCRIPTION) > 0:
        raise Failure(f"description must also hold its stack's mark, so shorten it by {excess} characters.")
    launch_type = dig(schedule, LAUNCH_TYPE)
    network = dig(schedule, NETWORK) or {}
    capacity = {"launchType": launch_type, "capacityProviderStrategy": dig(schedule, PROVIDERS)}
    if (network or on_fargate(capacity)) and "Subnets" not in network:
        raise Failure("it needs network_configuration.subnets, or from_service.")
    if launch_type in ("EC2", "EXTERNAL"):
        if dig(schedule, PLATFORM):
            raise Failure(f"platform_version is only for Fargate, and launch_type is {launch_type}.")
        if network.get("AssignPublicIp") == "ENABLED":
            raise Failure(f"assign_public_ip is only for Fargate, and launch_type is {launch_type}.")
    if "EndDate" in schedule and schedule["EndDate"] <= schedule.get("StartDate", ""):
        raise Failure("end_date must be after start_date.")
