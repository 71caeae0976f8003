"""How a policy finds the requests that a load balancer sends to a service."""

from __future__ import annotations

from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig
from ..service.reading import controller_of
from .kind import REQUESTS

_INSTEAD = "Use metric: cpu, or a customized_metric that adds up RequestCountPerTarget of the target groups."


def request_metric(task: Task, service: Live | None) -> Json:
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
