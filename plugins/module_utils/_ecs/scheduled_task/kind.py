"""The kind "schedule of EventBridge Scheduler". One cannot be tagged, so a stack's mark ends its description."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..._core.aws.arns import name_of
from ..._core.aws.model import input_shape
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import NAME_OR_ARN, UNORDERED, Rule
from ..._core.compare.shapes import restrict
from ..._core.compare.tags import STACK_TAG
from ..._core.errors import KnownError
from ..._core.iam.facts import Need, calls, passes
from ..._core.input.options import Option, OptionType, Text
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Json, Live, dig, given, pick, without
from ..._shared.references import KMS_KEY, QUEUE, ROLE
from ..common.cron import expression, same_expression, time_zone, utc_time
from ..common.launch import LAUNCH_GROUPS, launch_fields
from ..common.rules import STRATEGY, STRATEGY_RULE, TO_CLUSTER, TO_TASK_DEFINITION
from ..task.fields import COMMAND_RULE, OVERRIDDEN_ROLES

UPDATE = "scheduler:UpdateSchedule"
ECS = "Target.EcsParameters"
NETWORK = f"{ECS}.NetworkConfiguration.awsvpcConfiguration"
DEFINITION = f"{ECS}.TaskDefinitionArn"
LAUNCH_TYPE = f"{ECS}.LaunchType"
PROVIDERS = f"{ECS}.CapacityProviderStrategy"
PLATFORM = f"{ECS}.PlatformVersion"
# Scheduler holds them as JSON text in Target.Input. They are compared and shown as the structure that RunTask takes.
OVERRIDES = "overrides"
# The options that are text, and are removed by the word "none".
REMOVABLE = ("start_date", "end_date", "kms_key_arn", "dead_letter_arn", "group", "propagate_tags")

_NAME = Rule(pattern=(r"[0-9A-Za-z_.-]{1,64}", "up to 64 letters, digits, hyphens, underscores and periods"))
_LAUNCH_PATHS = {
    "network_configuration.subnets": f"{NETWORK}.Subnets",
    "network_configuration.security_groups": f"{NETWORK}.SecurityGroups",
    "network_configuration.assign_public_ip": f"{NETWORK}.AssignPublicIp",
    "placement_constraints": f"{ECS}.PlacementConstraints",
    "placement_strategy": f"{ECS}.PlacementStrategy",
}
_CONTAINERS = Rule(unordered=True, members={"command": COMMAND_RULE, "environment": UNORDERED})


def _field(option: str, kind: OptionType, api: str, **more: Any) -> Field:
    return Field(option, kind, api, UPDATE, **more)


def _window(minutes: int) -> Json:
    return {"Mode": "FLEXIBLE", "MaximumWindowInMinutes": minutes} if minutes else {"Mode": "OFF"}


def _view(schedule: Live) -> Json:
    view = schedule | {name: utc_time(time, name) for name, time in pick(schedule, "StartDate", "EndDate").items()}
    with suppress(ValueError):
        if isinstance(overrides := json.loads(dig(schedule, "Target.Input") or ""), dict):
            view[OVERRIDES] = overrides
    return view


TABLE = Table(
    "scheduler:CreateSchedule",
    Field("name", Option(str, required=True), "Name", rule=_NAME, compared=False, encode=name_of),
    Field(
        "group_name", Option(str, aliases=("schedule_group",)), "GroupName", rule=_NAME, compared=False, encode=name_of
    ),
    _field(
        "schedule",
        Option(str, aliases=("schedule_expression",), refuses_empty=True),
        "ScheduleExpression",
        rule=Rule(same=same_expression),
        required=True,
        encode=expression,
    ),
    _field(
        "timezone",
        Option(str, aliases=("schedule_expression_timezone",)),
        "ScheduleExpressionTimezone",
        rule=Rule(default="UTC"),
        encode=time_zone,
    ),
    _field("enabled", bool, "State", rule=Rule(default="ENABLED"), decode=lambda state: state == "ENABLED"),
    _field("description", Text, "Description"),
    _field("start_date", str, "StartDate", encode=partial(utc_time, option="start_date")),
    _field("end_date", str, "EndDate", encode=partial(utc_time, option="end_date")),
    _field(
        "flexible_window_minutes",
        int,
        "FlexibleTimeWindow",
        rule=Rule(whole=True),
        default=_window(0),
        encode=_window,
        decode=lambda window: window.get("MaximumWindowInMinutes", 0),
    ),
    _field("action_after_completion", str, "ActionAfterCompletion", rule=Rule(default="NONE")),
    _field("kms_key_arn", str, "KmsKeyArn", rule=Rule(refers=KMS_KEY)),
    _field(
        "role_arn",
        Option(str, aliases=("role",)),
        "Target.RoleArn",
        rule=replace(NAME_OR_ARN, refers=ROLE),
        required=True,
    ),
    _field("maximum_retry_attempts", int, "Target.RetryPolicy.MaximumRetryAttempts", rule=Rule(default=185)),
    _field(
        "maximum_event_age_in_seconds", int, "Target.RetryPolicy.MaximumEventAgeInSeconds", rule=Rule(default=86400)
    ),
    _field("dead_letter_arn", str, "Target.DeadLetterConfig.Arn", rule=Rule(refers=QUEUE)),
    _field("cluster", str, "Target.Arn", rule=replace(NAME_OR_ARN, refers=TO_CLUSTER), required=True, decode=name_of),
    _field(
        "task_definition",
        Option(str, refuses_empty=True),
        DEFINITION,
        rule=replace(NAME_OR_ARN, refers=TO_TASK_DEFINITION),
        required=True,
        decode=name_of,
    ),
    _field("count", Option(int, refuses_empty=True), f"{ECS}.TaskCount", rule=Rule(default=1)),
    _field("launch_type", str, LAUNCH_TYPE),
    _field("capacity_provider_strategy", STRATEGY, PROVIDERS, rule=STRATEGY_RULE),
    _field("platform_version", str, PLATFORM, rule=Rule(default="LATEST")),
    *(replace(field, api=_LAUNCH_PATHS[field.option]) for field in launch_fields(UPDATE)),
    _field(
        "overrides",
        Option(dict, refuses_empty=True),
        OVERRIDES,
        rule=Rule(whole=True, members={"containerOverrides": _CONTAINERS} | OVERRIDDEN_ROLES),
        cleared={},
        action="ecs:RunTask",
    ),
    _field("group", str, f"{ECS}.Group"),
    _field("propagate_tags", str, f"{ECS}.PropagateTags"),
    _field("enable_ecs_managed_tags", bool, f"{ECS}.EnableECSManagedTags"),
    _field("enable_execute_command", bool, f"{ECS}.EnableExecuteCommand"),
    groups=LAUNCH_GROUPS,
    arn="Arn",
    view=_view,
)


def holds_only_overrides(view: Json) -> bool:
    """Whether the option `overrides` can say all of the schedule's input."""
    overrides = view.get(OVERRIDES)
    return (
        overrides is not None
        and overrides == restrict(overrides, input_shape("ecs:RunTask").members[OVERRIDES])
        and all(dig(container, "name") for container in overrides.get("containerOverrides") or [])
    )


GET = "scheduler:GetSchedule"
NOT_FOUND = KnownError("ResourceNotFoundException")
_MARKED = re.compile(rf"(?s)(.*?) ?\[{re.escape(STACK_TAG)}=([^\]]+)\]")
_SCHEDULE = "scheduler:schedule/{GroupName=default}/{Name}"


def with_mark(description: str, mark: str) -> str:
    return f"{description}{' ' if description else ''}[{STACK_TAG}={mark}]" if mark else description


def with_mark_apart(schedule: Json) -> Live:
    """The schedule with its own description, and with the mark as a member, under the name of its tag."""
    if not (found := _MARKED.fullmatch(schedule.get("Description", ""))):
        return Live(schedule)
    return Live(without(schedule, "Description") | given(Description=found[1] or None) | {STACK_TAG: found[2]})


def _describe(aws: Reader, name: str) -> Live | None:
    group, _slash, own = name.partition("/")
    identity = {"Name": own, "GroupName": group}
    reply = aws.find(GET, identity, NOT_FOUND)
    return None if reply is None else with_mark_apart(identity | reply)


def _name(schedule: Json) -> str:
    return f"{schedule.get('GroupName', 'default')}/{schedule['Name']}"


def _listing(aws: Reader, _parent: str) -> Iterator[Live]:
    """Only those that run an ECS task."""
    listed = aws.items("scheduler:ListSchedules", {}, "Schedules")
    names = (_name(item) for item in listed if ":ecs:" in (dig(item, "Target.Arn") or ":ecs:"))
    return (found for found in aws.overlap(partial(_describe, aws), names) if found and dig(found, ECS))


SCHEDULE = Kind(
    id="scheduler:schedule",
    noun="ECS scheduled task",
    table=TABLE,
    named_by=["group_name", "name"],
    name=_name,
    describe=lambda aws, names, _parent: filter(None, [_describe(aws, name) for name in names]),
    listing=_listing,
    lifecycle=Lifecycle(races=(NOT_FOUND, KnownError("ConflictException"))),
    permissions=[
        calls("scheduler:GetScheduleGroup", "scheduler:schedule-group/{Name}"),
        calls("scheduler:GetSchedule DeleteSchedule", _SCHEDULE),
        calls(
            "scheduler:CreateSchedule UpdateSchedule",
            _SCHEDULE,
            also=[passes("Target.RoleArn"), Need("kms:DescribeKey GenerateDataKey Decrypt", ["kms:key/{KmsKeyArn}"])],
        ),
    ],
    mark=lambda schedule: schedule.get(STACK_TAG, ""),
)
