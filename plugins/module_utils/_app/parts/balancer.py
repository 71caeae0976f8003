"""An application's load balancer and target groups."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Step, retrying
from ..._core.engine.resource import State
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import Need, calls
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, batches, dig
from ..names import balancer_name, prefix_of
from .part import RELEASE_SECONDS, Part, mark_in, mark_tags, part_kind

NO_BALANCER = KnownError("LoadBalancerNotFound")
IN_USE = retrying(KnownError("ResourceInUse", retry_for=RELEASE_SECONDS))
_GONE = [KnownError(f"{kind}NotFound") for kind in ("LoadBalancer", "TargetGroup", "Listener", "Rule")]
_TAGS_AT_ONCE = 20
_DRAINING = "deregistration_delay.timeout_seconds"
# Each setting of a health check, and its member.
_HEALTH_CHECK = {"health_path": "HealthCheckPath", "health_interval": "HealthCheckIntervalSeconds"}
# The settings that decide whether a task passes.
PASS_MARK = ("health_path", "health_codes")
_CHECKS_TO_FAIL = 3
_BALANCER = "elasticloadbalancing:loadbalancer/app/{Name}/*"
_GROUP = "elasticloadbalancing:targetgroup/{Name}/*"
TAGS_LATER = "elbv2:DescribeTags"


def marks_of(aws: Reader, arns: Iterable[str]) -> dict[str, str]:
    """By ARN. One that has just been deleted is left out."""
    marks: dict[str, str] = {}
    for batch in batches(arns, _TAGS_AT_ONCE):
        reply = aws.find("elbv2:DescribeTags", {"ResourceArns": batch}, *_GONE)
        if reply is None and len(batch) > 1:
            marks |= {arn: mark for one in batch for arn, mark in marks_of(aws, [one]).items()}
        marks |= {item["ResourceArn"]: mark_in(item.get("Tags")) for item in dig(reply, "TagDescriptions") or []}
    return marks


def describe_balancer(aws: Reader, reference: str) -> Json | None:
    params = {"LoadBalancerArns" if reference.startswith("arn:") else "Names": [reference]}
    return aws.first("elbv2:DescribeLoadBalancers", params, "LoadBalancers", NO_BALANCER)


def target_groups_of(aws: Reader, app: str) -> list[Json]:
    """Those whose names could be the application's."""
    groups = aws.items("elbv2:DescribeTargetGroups", {}, "TargetGroups")
    return [group for group in groups if prefix_of(app) in group["TargetGroupName"]]


def reduced_balancer(balancer: Json) -> Live:
    settings = {
        "vpc": balancer.get("VpcId"),
        "subnets": sorted(zone["SubnetId"] for zone in balancer.get("AvailabilityZones", [])),
        "security_groups": sorted(balancer.get("SecurityGroups", [])),
    }
    return Live(
        name=balancer["LoadBalancerName"],
        arn=balancer["LoadBalancerArn"],
        dns_name=balancer["DNSName"].lower(),
        zone_id=balancer.get("CanonicalHostedZoneId"),
        state=balancer.get("State", {}),
        settings=settings,
    )


def _find_balancer(aws: Reader, app: str, _names: Collection[str] | None) -> list[Live]:
    found = describe_balancer(aws, balancer_name(app))
    marks = marks_of(aws, [found["LoadBalancerArn"]]) if found else {}
    return [reduced_balancer(found or {}) | {"mark": mark} for mark in marks.values()]


class LoadBalancer(Part):
    KIND = part_kind(
        "elbv2:loadbalancer",
        "load balancer",
        _find_balancer,
        calls(
            "elbv2:CreateLoadBalancer",
            _BALANCER,
            also=[
                Need("elbv2:AddTags", [_BALANCER]),
                Need("iam:CreateServiceLinkedRole", ["iam:role/aws-service-role/elasticloadbalancing.amazonaws.com/*"]),
                # Elastic Load Balancing makes these reads with the caller's rights.
                Need("ec2:DescribeAccountAttributes DescribeInternetGateways DescribeVpcs", ["*"]),
            ],
            later=f"{TAGS_LATER} DescribeListeners",
        ),
        calls("elbv2:SetSubnets SetSecurityGroups DeleteLoadBalancer", "elasticloadbalancing:{LoadBalancerArn}"),
        races=("DuplicateLoadBalancerName", NO_BALANCER.code),
    )
    ARN = ("elasticloadbalancing", "loadbalancer/app/{name}/{id}")
    CHOSEN_BY_AWS = {"dns_name": PLACEHOLDER, "zone_id": PLACEHOLDER}
    FIXED = ("vpc",)
    WAY_OUT = "To use it, give it as load_balancer."

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        network = {"Subnets": desired.request["subnets"], "SecurityGroups": desired.request["security_groups"]}
        params = {"Name": name, "Type": "application", "Scheme": "internet-facing", **network}
        just_made = retrying(KnownError("InvalidSecurityGroup", retry_for=60))
        return Step("elbv2:CreateLoadBalancer", params | {"Tags": mark_tags(desired)}, policy=just_made)

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        balancer, wanted = {"LoadBalancerArn": live["arn"]}, desired.request
        if "subnets" in differing:
            left = sorted(set(live["settings"]["subnets"]) - set(wanted["subnets"]))
            effects = [Disruption("ends connections in subnets", names=left)] if left else []
            yield Step("elbv2:SetSubnets", balancer | {"Subnets": wanted["subnets"]}, ["subnets"], effects=effects)
        if "security_groups" in differing:
            params = balancer | {"SecurityGroups": wanted["security_groups"]}
            yield Step("elbv2:SetSecurityGroups", params, ["security_groups"])

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("elbv2:DeleteLoadBalancer", {"LoadBalancerArn": live["arn"]}, policy=IN_USE)

    def progress(self, state: State) -> str | None:
        status = {} if self.absent else dig(state.current, "state") or {}
        if status.get("Code") == "failed":
            raise Failure(f'AWS could not set it up: "{status.get("Reason", "no reason")}". Delete it, and run again.')
        is_awaited = self.options.get("wait") and status.get("Code") == "provisioning"
        return "provisioning" if is_awaited else super().progress(state)


def _find_groups(aws: Reader, app: str, names: Collection[str] | None) -> list[Live]:
    groups = target_groups_of(aws, app)
    marks = marks_of(aws, [group["TargetGroupArn"] for group in groups])

    def reduced(group: Json) -> Live:
        arn = group["TargetGroupArn"]
        reply = aws.find("elbv2:DescribeTargetGroupAttributes", {"TargetGroupArn": arn}, *_GONE)
        attributes = {item.get("Key"): item.get("Value") for item in dig(reply, "Attributes") or []}
        settings = {setting: group.get(member) for setting, member in _HEALTH_CHECK.items()} | {
            "vpc": group.get("VpcId"),
            "health_codes": dig(group, "Matcher.HttpCode"),
            "draining_seconds": int(attributes.get(_DRAINING) or 0),
        }
        return Live(name=group["TargetGroupName"], arn=arn, mark=marks[arn], settings=settings)

    wanted = [
        one for one in groups if one["TargetGroupArn"] in marks and (not names or one["TargetGroupName"] in names)
    ]
    return list(aws.overlap(reduced, wanted))


def _health_check(settings: Json) -> Json:
    members = {member: settings[setting] for setting, member in _HEALTH_CHECK.items()}
    # The timeout must be shorter than the interval.
    timeout = min(5, settings["health_interval"] - 1)
    return members | {"Matcher": {"HttpCode": settings["health_codes"]}, "HealthCheckTimeoutSeconds": timeout}


class TargetGroup(Part):
    KIND = part_kind(
        "elbv2:targetgroup",
        "target group",
        _find_groups,
        calls(
            "elbv2:CreateTargetGroup",
            _GROUP,
            also=[Need("elbv2:AddTags", ["*"])],
            later=f"{TAGS_LATER} DescribeTargetGroupAttributes",
        ),
        calls("elbv2:ModifyTargetGroup", "elasticloadbalancing:{TargetGroupArn}", later="elbv2:DescribeTargetHealth"),
        calls("elbv2:ModifyTargetGroupAttributes DeleteTargetGroup", "elasticloadbalancing:{TargetGroupArn}"),
        races=("DuplicateTargetGroupName", "TargetGroupNotFound"),
    )
    # `must_pass` says that the group has tasks that work, and that a new health check must agree.
    OPTIONS = Part.OPTIONS | {"must_pass": bool}
    ARN = ("elasticloadbalancing", "targetgroup/{name}/{id}")
    SET_AFTERWARDS = ("draining_seconds",)
    FIXED = ("vpc",)

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        # ECS registers each task with its own port, so the group's is never used and a new port needs no new group.
        params = {"Name": name, "TargetType": "ip", "Protocol": "HTTP", "Port": 80, "VpcId": desired.request["vpc"]}
        params |= {"HealthyThresholdCount": 2, "UnhealthyThresholdCount": _CHECKS_TO_FAIL}
        return Step("elbv2:CreateTargetGroup", params | _health_check(desired.request) | {"Tags": mark_tags(desired)})

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        group = {"TargetGroupArn": live["arn"]}
        if health := [name for name in differing if name.startswith("health_")]:
            yield Step("elbv2:ModifyTargetGroup", group | _health_check(desired.request), health)
        if "draining_seconds" in differing:
            attributes = [{"Key": _DRAINING, "Value": str(desired.request["draining_seconds"])}]
            yield Step("elbv2:ModifyTargetGroupAttributes", group | {"Attributes": attributes}, ["draining_seconds"])

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("elbv2:DeleteTargetGroup", {"TargetGroupArn": live["arn"]}, policy=IN_USE)

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        if step.action != "elbv2:ModifyTargetGroup" or not self.options.get("must_pass"):
            return super().follow(step, reply, state)
        judged = self.waiter.elapsed() + (_CHECKS_TO_FAIL + 1) * step.params["HealthCheckIntervalSeconds"]

        def probe() -> str | None:
            found = self.aws.call("elbv2:DescribeTargetHealth", {"TargetGroupArn": step.params["TargetGroupArn"]})
            targets = [one.get("TargetHealth", {}) for one in found.get("TargetHealthDescriptions", [])]
            if targets and self.waiter.elapsed() < judged:
                return "trying the new health check"
            states = {one.get("State"): one.get("Description", "no reason") for one in targets}
            if "unhealthy" in states and "healthy" not in states:
                raise Failure(f'no task passes the new health check. AWS reported: "{states["unhealthy"]}".')
            return None

        return probe
