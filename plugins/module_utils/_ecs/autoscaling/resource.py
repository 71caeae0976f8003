"""The autoscaling of one ECS service."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial

from ..._core.aws.arns import name_of
from ..._core.compare.plan import Desired, Effect, Harm, Leftover, Plan, Step
from ..._core.compare.references import Address
from ..._core.compare.tags import STACK_TAG
from ..._core.engine.resource import Kept, State
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.input.options import STATE, Option
from ..._core.kinds.draft import Draft, options_for
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, Result, dig, without
from ..cluster.kind import check_same_cluster
from ..common.cron import check_time_zone, utc_time
from ..common.rules import TO_SERVICE
from ..service.kind import SERVICE
from ..service.lookups import read_service, require_service
from ..service.reading import controller_of
from .kind import (
    ACTIONS,
    AUTOSCALING,
    LABEL,
    LISTINGS,
    POLICIES,
    PUT_ACTION,
    REGISTER,
    REQUESTS,
    SCHEDULED,
    STEP_SCALING,
    TABLE,
    TAGS,
    TARGET,
    TARGET_TRACKING,
    TRACKING,
    as_options,
    cluster_in,
    counts_requests,
    suspensions,
    target_id,
    target_name,
    with_parts,
)
from .plan import check_bounds, plan, requested_items

_INSTEAD = "Use metric: cpu, or a customized_metric that adds up RequestCountPerTarget of the target groups."


def _request_metric(task: Task, service: Live | None) -> Json:
    """The members of a policy that name the metric. Only in check mode may the service or its balancer be missing."""
    groups = _target_groups(service) if service else [PLACEHOLDER]
    balancer = _balancer_of(task, groups) if service else None
    names = [arn.rpartition(":")[2] for arn in groups]
    if balancer is None or len(groups) == 1:
        label = f"{balancer}/{names[0]}" if balancer else PLACEHOLDER
        return {"PredefinedMetricSpecification": {"PredefinedMetricType": REQUESTS, "ResourceLabel": label}}
    # Each release moves the traffic to the other group, and the idle one adds nothing to the sum.
    queries = [_query(name, balancer, group) for name, group in zip(("first", "second"), names, strict=True)]
    total = {"Id": "requests", "Expression": "first + second", "ReturnData": True}
    return {"CustomizedMetricSpecification": {"Metrics": [*queries, total]}}


def _target_groups(service: Live) -> list[str]:
    """The service's one group, or the two that blue/green deployments take turns with, in a fixed order."""
    if (controller := controller_of(service)) != "ECS":
        raise Failure(
            f"metric: requests cannot follow a service under the {controller} controller. Each release may move it to"
            f" another target group, and ECS knows only the present one. {_INSTEAD}"
        )
    attached = {item["targetGroupArn"]: item for item in service.get("loadBalancers", []) if "targetGroupArn" in item}
    if len(attached) != 1:
        raise Failure(
            f"metric: requests needs resource_label, because the service has {len(attached)} target groups and not one."
        )
    ((arn, item),) = attached.items()
    return sorted({arn, dig(item, "advancedConfiguration.alternateTargetGroupArn") or arn})


def _balancer_of(task: Task, groups: list[str]) -> str | None:
    def find() -> Json | None:
        found = task.aws.items("elbv2:DescribeTargetGroups", {"TargetGroupArns": groups}, "TargetGroups")
        return next((group for group in found if group.get("LoadBalancerArns")), None)

    group = task.require(f"a load balancer for target group {groups[0]}", find, KnownError("TargetGroupNotFound"))
    if group is None:
        return None
    balancer = group["LoadBalancerArns"][0].partition(":loadbalancer/")[2]
    if not balancer.startswith("app/"):
        raise Failure(f"metric: requests needs an Application Load Balancer, and the service is behind {balancer}.")
    return balancer


def _query(name: str, balancer: str, group: str) -> Json:
    dimensions = [{"Name": "LoadBalancer", "Value": balancer}, {"Name": "TargetGroup", "Value": group}]
    metric = {"Namespace": "AWS/ApplicationELB", "MetricName": "RequestCountPerTarget", "Dimensions": dimensions}
    return {"Id": name, "MetricStat": {"Metric": metric, "Stat": "Sum"}, "ReturnData": False}


class Autoscaling(Kept):
    KIND = AUTOSCALING
    OPTIONS = (
        {"state": STATE, "cluster": str, "service": Option(str, required=True, aliases=("name",))}
        | TABLE.options()
        | {listing.option: listing.kind for listing in LISTINGS}
    )
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        cluster, service = draft.name.split("/")
        draft.options = {"cluster": cluster, "service": service} | draft.options
        for listing in LISTINGS:
            items = sorted(listing.live(draft.live).items())
            if items:
                draft.options[listing.option] = [
                    options_for(listing.table, Live(item), viewed=True) for _name, item in items
                ]
        # A scheduled action overwrites a bound, so the live one says only what time it is.
        for action in draft.options.get(SCHEDULED.option, []):
            draft.left_alone |= action.keys() & {"min_capacity", "max_capacity"}
        known = {*TARGET_TRACKING.live(draft.live), *STEP_SCALING.live(draft.live)}
        # The other members that have no option only name the target.
        draft.lacks = [
            f"policy '{one['PolicyName']}'" for one in draft.live[POLICIES] if one["PolicyName"] not in known
        ]
        if STEP_SCALING.option in draft.options:
            draft.lacks.append("the CloudWatch alarms behind the step policies")

    @property
    def cluster(self) -> str:
        return name_of(cluster_in(self.options))

    @property
    def address(self) -> Address:
        return AUTOSCALING.address(target_name(self.cluster, self.name))

    @property
    def label(self) -> str:
        return f"{super().label} in cluster '{self.cluster}'"

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        cluster, service = AUTOSCALING.name_of(live).split("/")
        return {"cluster": cluster, "service": service, "state": "absent"}

    @classmethod
    def used_by(cls, live: Live, parent: str) -> Iterator[Address]:
        cluster, service = AUTOSCALING.name_of(live).split("/")
        yield Address(TO_SERVICE.kind, service, cluster)

    def uses(self) -> Iterator[Address]:
        yield Address(TO_SERVICE.kind, self.name, self.cluster)

    def validate(self) -> None:
        self.refuse_blank("cluster", "the task would act on a namesake in the cluster 'default'")
        check_same_cluster(self.options["service"], self.cluster, "service")

    def request(self) -> Request:
        request = super().request()
        check_bounds(request)
        self._requested_items()
        return request

    def read(self, state: State) -> Live | None:
        """Only a stack needs the tags, which take a call and a permission of their own."""
        target = self.read_as(TARGET)
        return target and with_parts(
            self.aws, target, [POLICIES, ACTIONS, *([TAGS] if STACK_TAG in self.options else [])]
        )

    def look_up(self, request: Request, current: Live | None) -> Desired:
        items = self._requested_items()
        for policy in items.get(TARGET_TRACKING.option, {}).values():
            if counts_requests(policy) and not dig(policy, LABEL):
                settings = without(policy[TRACKING], "PredefinedMetricSpecification")
                policy[TRACKING] = settings | _request_metric(self, self._service())
        if current is None:
            with self.advisory("check the service"):
                if dig(self._service(), "schedulingStrategy") == "DAEMON":
                    raise Failure("a DAEMON service runs one task on each instance, and cannot be scaled.")
        return Desired(self.options, request, {"items": items, "now": utc_time(datetime.now(UTC), "now")})

    def check(self, plan: Plan, state: State) -> None:
        for step in plan.steps:
            if step.action == PUT_ACTION:
                check_time_zone(self, step.params["Timezone"])

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        """Any registration moves a count that is out of bounds, even one that gives no bound."""
        current = state.current or Live()
        if self.absent and current.get(ACTIONS):
            with self.advisory("check the service"):
                if (count := dig(self._read_service(), "desiredCount")) is not None:
                    return [Leftover("a count that no schedule moves any more", count)]
        if step.action != REGISTER:
            return []
        most = (current | step.params).get("MaxCapacity", math.inf)
        if most < current.get("MaxCapacity", math.inf):
            return self._stopped_by(most)
        with self.advisory("check the service"):
            return self._stopped_by(most)
        return []

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None and plan.kind == "create":
            arn = self.aws.arn("application-autoscaling", f"scalable-target/{PLACEHOLDER}")
            after = Live({TABLE.arn: arn, TAGS: {}} | target_id(self.address.name) | after)
        if after and any(step.action == REGISTER for step in plan.steps):
            self._predict_count(after)
        return super().predict(after, plan, state)

    def result(self, state: State) -> Result:
        if self.absent or (target := state.current) is None:
            return Result(autoscaling={}, policy_arns={})
        described = as_options(target) | {"suspended": suspensions(target)}
        return Result(
            autoscaling={"resource_id": target.get("ResourceId"), "arn": target.get(TABLE.arn)} | described,
            policy_arns={policy["PolicyName"]: policy.get("PolicyARN") for policy in target.get(POLICIES, [])},
        )

    def _requested_items(self) -> dict[str, dict[str, Json]]:
        given = [listing for listing in LISTINGS if listing.option in self.options]
        return {listing.option: requested_items(listing, self.options[listing.option]) for listing in given}

    def _stopped_by(self, most: int) -> list[Effect]:
        count = dig(self._read_service(), "desiredCount") or 0
        way_out = (
            f"The service wants {count} tasks and max_capacity would be {most}."
            " Raise max_capacity, or first lower desired_count with ecs_service"
        )
        return [Harm("stops running tasks", count - most, way_out=way_out)] if count > most else []

    def _service(self) -> Live | None:
        find = partial(require_service, self, "the service", self.cluster, self.name)
        return self.aws.remembered("the scaled service", find)

    def _read_service(self) -> Live | None:
        return read_service(self.aws, self.cluster, self.name)

    def _predict_count(self, target: Json) -> None:
        """Registering moves a count that is out of bounds to the nearer one."""
        with self.advisory("check the service"):
            service = self._read_service()
            if service and (before := service.get("desiredCount")) is not None:
                count = min(max(before, target.get("MinCapacity", 0)), target.get("MaxCapacity", math.inf))
                if count != before:
                    moved = service | {"desiredCount": count, "runningCount": count}
                    SERVICE.record(self.aws, name_of(self.name), name_of(self.cluster), moved)
