"""Application Auto Scaling's rules for policies and scheduled actions, checked before any call."""

from __future__ import annotations

import math
from itertools import pairwise

from ..._core.errors import Failure
from ..._core.input.limits import check_range
from ..._core.trees import Json, Options, dig
from .kind import LABEL, METRIC, REQUESTS, SCHEDULED, STEP_SCALING, STEPS, TARGET_TRACKING, TRACKING, Listing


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
