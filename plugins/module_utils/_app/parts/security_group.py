"""The security groups of an application's tasks and of its load balancer."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Plan, Step, retrying
from ..._core.engine.resource import State
from ..._core.errors import KnownError
from ..._core.iam.facts import Need, calls
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, given
from ..names import name_for
from .part import RELEASE_SECONDS, Part, is_marked_by, mark_in, mark_tags, part_kind

TASKS, BALANCER = "tasks", "load-balancer"
# As the source of a rule: the group itself.
ITSELF = "itself"
EVERYWHERE = "0.0.0.0/0"
_DESCRIBE = "ec2:DescribeSecurityGroups"
# The list that holds each kind of source, and the member of its items.
_SOURCES = {
    "UserIdGroupPairs": "GroupId",
    "PrefixListIds": "PrefixListId",
    "Ipv6Ranges": "CidrIpv6",
    "IpRanges": "CidrIp",
}
_GROUPS = "ec2:security-group/*"


def admission(source: str, port: int | None = None) -> str:
    """One rule, as the setting `ingress` lists it. Without a port it admits all traffic."""
    return f"{'all' if port is None else f'tcp {port} {port}'} from {source}"


def _find(aws: Reader, app: str, _names: Collection[str] | None) -> list[Live]:
    named = {"Name": "group-name", "Values": [name_for(app, part) for part in (TASKS, BALANCER)]}
    groups = [_reduced(group) for group in aws.items(_DESCRIBE, {"Filters": [named]}, "SecurityGroups")]
    # Another VPC may have a namesake, and the last of a name counts.
    return sorted(groups, key=lambda group: is_marked_by(app, group["mark"]))


def _reduced(group: Json) -> Live:
    ingress = [
        f"{_traffic(rule)} from {ITSELF if source[member] == group['GroupId'] else source[member]}"
        for rule in group.get("IpPermissions", [])
        for sources, member in _SOURCES.items()
        for source in rule.get(sources, [])
    ]
    settings = {"vpc": group.get("VpcId"), "ingress": sorted(ingress)}
    return Live(name=group["GroupName"], id=group["GroupId"], mark=mark_in(group.get("Tags")), settings=settings)


def _traffic(rule: Json) -> str:
    protocol = rule.get("IpProtocol", "-1")
    return "all" if protocol == "-1" else f"{protocol} {rule.get('FromPort', -1)} {rule.get('ToPort', -1)}"


def _permission(rule: str, own_id: str) -> Json:
    traffic, _from, source = rule.partition(" from ")
    source = own_id if source == ITSELF else source
    protocol, *ports = traffic.replace("all", "-1").split()
    by_prefix = {"sg-": "UserIdGroupPairs", "pl-": "PrefixListIds"}
    sources = by_prefix.get(source[:3], "Ipv6Ranges" if ":" in source else "IpRanges")
    first, last = map(int, ports) if ports else (None, None)
    return given(IpProtocol=protocol, FromPort=first, ToPort=last) | {sources: [{_SOURCES[sources]: source}]}


class SecurityGroup(Part):
    KIND = part_kind(
        "ec2:security-group",
        "security group",
        _find,
        calls("ec2:CreateSecurityGroup", _GROUPS, "ec2:vpc/{VpcId}", also=[Need("ec2:CreateTags", [_GROUPS])]),
        calls("ec2:AuthorizeSecurityGroupIngress", "ec2:security-group/{GroupId}", "ec2:security-group-rule/*"),
        calls("ec2:RevokeSecurityGroupIngress DeleteSecurityGroup", "ec2:security-group/{GroupId}"),
        races=("InvalidGroup.Duplicate", "InvalidGroup.NotFound", "InvalidPermission.Duplicate"),
    )
    ARN = ("ec2", "security-group/{id}")
    CHOSEN_BY_AWS = {"id": f"sg-{PLACEHOLDER}"}
    SET_AFTERWARDS = ("ingress",)
    FIXED = ("vpc",)

    def request(self) -> Request:
        settings = super().request()
        return Request(settings, ingress=sorted(set(settings["ingress"])))

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        tags = [{"ResourceType": "security-group", "Tags": mark_tags(desired)}]
        params = {"GroupName": name, "Description": "Made by gantry.aws.ecs_app", "VpcId": desired.request["vpc"]}
        return Step("ec2:CreateSecurityGroup", params | {"TagSpecifications": tags})

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        def request(rules: set[str]) -> Json:
            return {"GroupId": live["id"], "IpPermissions": [_permission(rule, live["id"]) for rule in sorted(rules)]}

        wanted, present = set(desired.request["ingress"]), set(live["settings"].get("ingress", []))
        if added := wanted - present:
            just_made = retrying(KnownError("InvalidGroup.NotFound", retry_for=60))
            yield Step("ec2:AuthorizeSecurityGroupIngress", request(added), ["ingress"], just_made)
        if removed := present - wanted:
            effects = [Disruption("stops admitting traffic", names=sorted(removed))]
            yield Step("ec2:RevokeSecurityGroupIngress", request(removed), ["ingress"], effects=effects)

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        in_use = retrying(KnownError("DependencyViolation", retry_for=RELEASE_SECONDS))
        yield Step("ec2:DeleteSecurityGroup", {"GroupId": live["id"]}, policy=in_use)

    def check(self, plan: Plan, state: State) -> None:
        """EC2 would refuse the deletion only after everything else has gone."""
        if not (self.absent and state.current) or PLACEHOLDER in (own := state.current["id"]):
            return
        with self.guard("see which groups admit it"):
            params = {"Filters": [{"Name": "ip-permission.group-id", "Values": [own]}]}
            groups = [_reduced(group) for group in self.aws.items(_DESCRIBE, params, "SecurityGroups")]
        if others := [f"{one['id']} ({one['name']})" for one in groups if not is_marked_by(self.parent, one["mark"])]:
            self.fail_or_warn(
                f"EC2 will not delete it while a rule of {' or '.join(others)} admits it. Remove that rule."
            )
