"""The kind "autoscaling of an ECS service": a scalable target, with its policies and scheduled actions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.diff import show_all
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import UNORDERED, Rule
from ..._core.compare.tags import STACK_TAG
from ..._core.errors import AwsError
from ..._core.iam.facts import Need, calls, linked_role, passes, tags_at_creation
from ..._core.input.options import Option, OptionType
from ..._core.kinds.kind import Kind
from ..._core.names import fold
from ..._core.trees import Json, Live, Options, dig, pick
from ..cluster.kind import cluster_of
from ..common.cron import same_expression, scaling_expression, time_zone, utc_time

REGISTER = "application-autoscaling:RegisterScalableTarget"
PUT_POLICY = "application-autoscaling:PutScalingPolicy"
DELETE_POLICY = "application-autoscaling:DeleteScalingPolicy"
PUT_ACTION = "application-autoscaling:PutScheduledAction"
DELETE_ACTION = "application-autoscaling:DeleteScheduledAction"
# Our additions to a scalable target that was read.
POLICIES = "ScalingPolicies"
ACTIONS = "ScheduledActions"

TRACKING = "TargetTrackingScalingPolicyConfiguration"
STEPS = "StepScalingPolicyConfiguration"
METRIC = f"{TRACKING}.PredefinedMetricSpecification.PredefinedMetricType"
LABEL = f"{TRACKING}.PredefinedMetricSpecification.ResourceLabel"
REQUESTS = "ALBRequestCountPerTarget"
_METRICS = {
    "cpu": "ECSServiceAverageCPUUtilization",
    "memory": "ECSServiceAverageMemoryUtilization",
    "requests": REQUESTS,
}
_SUSPENSIONS = {
    "scale_in": "DynamicScalingInSuspended",
    "scale_out": "DynamicScalingOutSuspended",
    "scheduled": "ScheduledScalingSuspended",
}
_BOUND = Option(int, refuses_empty=True)
_COUNT = Rule(limit=(0, None))
_COOLDOWN = Rule(default=300, limit=(0, None))
_STATISTIC = Rule(members={"Metric": Rule(members={"Dimensions": UNORDERED})})
_POLICY_NAME = Field(
    "name", Option(str, required=True), "PolicyName", rule=Rule(pattern=(r"[ -~]+", "printable ASCII characters"))
)


def _all_three(value: Any) -> Any:
    return (
        value
        if isinstance(value, dict) or "=" in str(value) or "{" in str(value)
        else dict.fromkeys(_SUSPENSIONS, value)
    )


def _with_text_times(action: Live) -> Json:
    return action | {name: utc_time(time, name) for name, time in pick(action, "StartTime", "EndTime").items()}


TABLE = Table(
    REGISTER,
    Field("min_capacity", _BOUND, "MinCapacity", REGISTER, _COUNT, required=True, moves_by_itself=True),
    Field("max_capacity", _BOUND, "MaxCapacity", REGISTER, _COUNT, required=True, moves_by_itself=True),
    *(Field(f"suspended.{name}", bool, f"SuspendedState.{api}", REGISTER) for name, api in _SUSPENSIONS.items()),
    groups={"suspended": Option(None, prepare=_all_three)},
    described_by=("application-autoscaling:DescribeScalableTargets", "ScalableTargets"),
    arn="ScalableTargetARN",
)


@dataclass(frozen=True)
class Listing:
    """An option that lists named items, each of which is one request that replaces its namesake whole."""

    option: str
    table: Table
    delete: str
    # The member of the live target that holds the items.
    member: str
    # The member of an item that holds its name.
    key: str
    # What tells its items from others in the same member.
    marks: Json
    most: int

    @property
    def kind(self) -> OptionType:
        return [self.table.options()]

    def live(self, target: Json) -> dict[str, Json]:
        items = [item for item in target.get(self.member, []) if pick(item, *self.marks) == self.marks]
        return {item[self.key]: self.table.view(item) for item in items}

    def show(self, items: dict[str, Json]) -> list[Json]:
        return [show_all(self.table.values(items[name])) for name in sorted(items)]


def _renaming(names: dict[str, str]) -> Callable[[list[Json]], list[Json]]:
    return lambda items: [{names[key]: value for key, value in item.items()} for item in items]


_STEP = {
    "lower_bound": "MetricIntervalLowerBound",
    "upper_bound": "MetricIntervalUpperBound",
    "adjustment": "ScalingAdjustment",
}

TARGET_TRACKING = Listing(
    "target_tracking_policies",
    Table(
        PUT_POLICY,
        _POLICY_NAME,
        Field(
            "metric",
            str,
            METRIC,
            encode=lambda metric: _METRICS.get(fold(metric), metric),
            decode=lambda metric: next((short for short, name in _METRICS.items() if name == metric), metric),
        ),
        Field("resource_label", str, LABEL),
        Field(
            "customized_metric",
            dict,
            f"{TRACKING}.CustomizedMetricSpecification",
            rule=Rule(
                members={
                    "Dimensions": UNORDERED,
                    "Metrics": Rule(
                        unordered=True, members={"ReturnData": Rule(default=True), "MetricStat": _STATISTIC}
                    ),
                }
            ),
        ),
        Field("target_value", Option(float, required=True), f"{TRACKING}.TargetValue"),
        Field("scale_in_cooldown", int, f"{TRACKING}.ScaleInCooldown", rule=_COOLDOWN),
        Field("scale_out_cooldown", int, f"{TRACKING}.ScaleOutCooldown", rule=_COOLDOWN),
        Field("disable_scale_in", bool, f"{TRACKING}.DisableScaleIn"),
        arn="PolicyARN",
    ),
    DELETE_POLICY,
    POLICIES,
    "PolicyName",
    {"PolicyType": "TargetTrackingScaling"},
    most=50,
)

STEP_SCALING = Listing(
    "step_policies",
    Table(
        PUT_POLICY,
        _POLICY_NAME,
        Field("adjustment_type", str, f"{STEPS}.AdjustmentType", default="ChangeInCapacity"),
        Field(
            "steps",
            Option(
                [{"lower_bound": float, "upper_bound": float, "adjustment": Option(int, required=True)}], required=True
            ),
            f"{STEPS}.StepAdjustments",
            rule=Rule(unordered=True, limit=(1, 20)),
            encode=_renaming(_STEP),
            decode=_renaming({api: option for option, api in _STEP.items()}),
        ),
        Field("min_adjustment_magnitude", int, f"{STEPS}.MinAdjustmentMagnitude", rule=Rule(limit=(1, None))),
        Field("cooldown", int, f"{STEPS}.Cooldown", rule=_COOLDOWN),
        Field("metric_aggregation_type", str, f"{STEPS}.MetricAggregationType", rule=Rule(default="Average")),
        arn="PolicyARN",
    ),
    DELETE_POLICY,
    POLICIES,
    "PolicyName",
    {"PolicyType": "StepScaling"},
    most=50,
)

SCHEDULED = Listing(
    "scheduled_actions",
    Table(
        PUT_ACTION,
        Field(
            "name",
            Option(str, required=True),
            "ScheduledActionName",
            rule=Rule(pattern=(r"[^:/|\x00-\x1f\x7f-\x9f]+", "text without colons, slashes and bars")),
        ),
        Field(
            "schedule",
            Option(str, required=True),
            "Schedule",
            rule=Rule(same=same_expression),
            encode=scaling_expression,
        ),
        # Always sent, since an update that leaves it out may keep the old zone.
        Field("timezone", str, "Timezone", rule=Rule(default="UTC"), default="UTC", encode=time_zone),
        Field("min_capacity", _BOUND, "ScalableTargetAction.MinCapacity", rule=_COUNT),
        Field("max_capacity", _BOUND, "ScalableTargetAction.MaxCapacity", rule=_COUNT),
        Field("start_time", str, "StartTime", encode=partial(utc_time, option="start_time")),
        Field("end_time", str, "EndTime", encode=partial(utc_time, option="end_time")),
        arn="ScheduledActionARN",
        view=_with_text_times,
    ),
    DELETE_ACTION,
    ACTIONS,
    "ScheduledActionName",
    {},
    most=200,
)

LISTINGS = (TARGET_TRACKING, STEP_SCALING, SCHEDULED)


def as_options(target: Live) -> Json:
    """The options that describe a target as it is."""
    lists = {listing.option: listing.show(listing.live(target)) for listing in LISTINGS}
    return show_all(TABLE.values(target)) | lists


def counts_requests(policy: Json) -> bool:
    return dig(policy, METRIC) == REQUESTS


def suspensions(target: Live) -> dict[str, bool]:
    return {name: bool(dig(target, f"SuspendedState.{api}")) for name, api in _SUSPENSIONS.items()}


TAGS = "Tags"
_ECS = {"ServiceNamespace": "ecs", "ScalableDimension": "ecs:service:DesiredCount"}
_DESCRIBE = {
    POLICIES: "application-autoscaling:DescribeScalingPolicies",
    ACTIONS: "application-autoscaling:DescribeScheduledActions",
}
_TARGETS = "application-autoscaling:scalable-target/*"
_ALARMS = Need("cloudwatch:DescribeAlarms PutMetricAlarm DeleteAlarms", ["cloudwatch:alarm:*"])


def target_name(cluster: str, service: str) -> str:
    return f"{name_of(cluster)}/{name_of(service)}"


def cluster_in(options: Options) -> str:
    return options.get("cluster") or cluster_of(options["service"])


def target_id(name: str) -> Json:
    """What names the scalable target in every call."""
    return _ECS | {"ResourceId": f"service/{name}"}


def with_parts(aws: Reader, target: Live, parts: Iterable[str] = (POLICIES, ACTIONS, TAGS)) -> Live:
    """The target with those of the parts that it lacks. Each takes a call."""
    return target | {part: _read_part(aws, target, part) for part in parts if part not in target}


def _read_part(aws: Reader, target: Live, part: str) -> object:
    if part == TAGS:
        return _read_tags(aws, target)
    found = aws.items(_DESCRIBE[part], _ECS | {"ResourceId": target["ResourceId"]}, part)
    return [item for item in found if item["ResourceId"] == target["ResourceId"]]


def _read_tags(aws: Reader, target: Live) -> Json | None:
    """None where it can have none: a target from before AWS gave them ARNs, or an endpoint without the call."""
    if TABLE.arn not in target:
        return None
    try:
        with aws.optional():
            reply = aws.call("application-autoscaling:ListTagsForResource", {"ResourceARN": target[TABLE.arn]})
    except AwsError as error:
        # AWS's own errors have names. A bare status comes from something that does not know the call.
        if not error.code.isdecimal():
            raise
        return None
    return reply.get(TAGS, {})


def _targets(aws: Reader, names: list[str] | None = None, _parent: str = "") -> Iterator[Live]:
    only = {} if names is None else {"ResourceIds": [target_id(name)["ResourceId"] for name in names]}
    return aws.items("application-autoscaling:DescribeScalableTargets", _ECS | only, "ScalableTargets")


def mark_of(target: Live) -> str | None:
    tags = target.get(TAGS, {})
    return None if tags is None else tags.get(STACK_TAG, "")


AUTOSCALING = Kind(
    id="application-autoscaling:ecs-service",
    noun="Autoscaling of ECS service",
    table=TABLE,
    named_by=["cluster", "service"],
    name=lambda target: target["ResourceId"].removeprefix("service/"),
    describe=lambda aws, names, _parent: [with_parts(aws, target) for target in _targets(aws, names)],
    listing=lambda aws, _parent: aws.overlap(partial(with_parts, aws), _targets(aws)),
    permissions=[
        calls(
            REGISTER,
            _TARGETS,
            also=[
                tags_at_creation("application-autoscaling", _TARGETS, when=TAGS),
                Need("ecs:DescribeServices UpdateService", ["ecs:{ResourceId}"]),
                _ALARMS,
                passes("RoleARN"),
                linked_role("ecs.application-autoscaling"),
            ],
            later="application-autoscaling:DescribeScalingPolicies DescribeScheduledActions ListTagsForResource",
        ),
        calls(
            "application-autoscaling:PutScalingPolicy DeleteScalingPolicy DeregisterScalableTarget",
            _TARGETS,
            also=[_ALARMS],
        ),
        calls("application-autoscaling:PutScheduledAction DeleteScheduledAction", _TARGETS),
        calls("application-autoscaling:TagResource ListTagsForResource", _TARGETS),
    ],
    mark=mark_of,
)
# Reads one target without its parts, in one call.
TARGET = replace(AUTOSCALING, describe=_targets)
