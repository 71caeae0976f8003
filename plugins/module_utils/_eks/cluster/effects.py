"""What the steps of a cluster disrupt, and who would lose access or nodes through them."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable, Iterator

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Disruption, Effect, Harm, Leftover
from ..._core.compare.rules import overlay
from ..._core.engine.task import Task
from ..._core.trees import Json, Options, dig
from ..access_entry.kind import ACCESS_ENTRY, is_standard
from ..access_entry.lockout import ADMIN_POLICY, administrators
from ..common.role_users import roles_in
from . import logs
from .nodes import auto_mode_nodes, ids_of, pool_of, self_managed_nodes

EVERYONE = ("0.0.0.0/0", "::/0")


def disruptions_of(options: Options, request: Json, live: Json) -> Iterator[Disruption]:
    """`request` is that of one update call."""
    after = overlay(request, live)
    if _is_open_to_everyone(after) and not _is_open_to_everyone(live):
        kind = "opens the Kubernetes API to the whole internet"
        # Networks that a task gave while the endpoint was off were never stored.
        is_asked = dig(options, "resources_vpc_config.public_access_cidrs")
        yield Disruption(kind) if is_asked else Harm(kind, way_out="Give public_access_cidrs, with 0.0.0.0/0 if meant")
    if "encryptionConfig" in request:
        yield Disruption("ties the cluster to its KMS key for good")
    if "version" in request:
        yield Disruption("replaces the control plane")
    if dig(request, "accessConfig.authenticationMode") == "API":
        yield Disruption("ends all access through aws-auth")
    if "resourcesVpcConfig" in request:
        yield from _of_network(live.get("resourcesVpcConfig", {}), after["resourcesVpcConfig"])
    if lost := _uncovered(_remote_cidrs(live), _remote_cidrs(after)):
        yield Disruption("cuts off hybrid nodes or their pods", names=lost)
    if turns_auto_mode_off(request, live):
        yield from (Disruption("terminates nodes"), Disruption("deletes load balancers"))
    if "logging" in request:
        on = logs.enabled_types(logs.switched(live.get("logging"), request["logging"]))
        if stopped := [name for name in logs.enabled_types(live.get("logging")) if name not in on]:
            yield Disruption("stops control plane logs", names=stopped)


def turns_auto_mode_off(request: Json, live: Json) -> bool:
    return dig(request, "computeConfig.enabled") is False and bool(dig(live, "computeConfig.enabled"))


def _is_open_to_everyone(cluster: Json) -> bool:
    vpc = cluster.get("resourcesVpcConfig", {})
    return bool(vpc.get("endpointPublicAccess") and {*(vpc.get("publicAccessCidrs") or EVERYONE)} & {*EVERYONE})


def _of_network(before: Json, after: Json) -> Iterator[Disruption]:
    for member, noun in (("endpointPublicAccess", "public"), ("endpointPrivateAccess", "private")):
        if before.get(member) and not after.get(member):
            yield Disruption(f"closes the {noun} endpoint")
    was_allowed, allowed = (side.get("publicAccessCidrs") or EVERYONE[:1] for side in (before, after))
    stays_public = before.get("endpointPublicAccess") and after.get("endpointPublicAccess")
    lost = _uncovered(was_allowed, allowed) if stays_public else []
    if lost:
        yield Disruption("narrows access to the public endpoint", names=lost)
    # Without the private endpoint, nodes come in through the public one, from addresses that EKS does not know.
    is_tighter = lost or before.get("endpointPrivateAccess")
    if is_tighter and not after.get("endpointPrivateAccess") and EVERYONE[0] not in allowed:
        yield Disruption("cuts off nodes whose public addresses are not in public_access_cidrs")
    if detached := sorted({*before.get("securityGroupIds", [])} - {*after.get("securityGroupIds", [])}):
        yield Disruption("detaches security groups from the control plane", names=detached)


def _remote_cidrs(cluster: Json) -> list[str]:
    lists = cluster.get("remoteNetworkConfig", {}).values()
    return [cidr for networks in lists for network in networks for cidr in network.get("cidrs", [])]


def _uncovered(before: Iterable[str], after: Iterable[str]) -> list[str]:
    """The blocks that no new block contains."""
    blocks = [ipaddress.ip_network(cidr, strict=False) for cidr in after]

    def is_covered(cidr: str) -> bool:
        old = ipaddress.ip_network(cidr, strict=False)
        return any(old.network_address in new and old.broadcast_address in new for new in blocks)

    return sorted(cidr for cidr in before if not is_covered(cidr))


def of_deletion(task: Task, cluster: Json) -> Iterator[Effect]:
    """EKS refuses while there are managed node groups, but not for any other node."""
    cascade = task.options["cascade"]
    automatic: list[str] = []
    own: list[str] = []
    # With cascade, the nodes go whether or not they can be counted.
    with (task.advisory if cascade else task.guard)("look for its nodes"):
        automatic = ids_of(auto_mode_nodes(task.aws, cluster))
        own = ids_of(self_managed_nodes(task.aws, cluster["name"]))
    for kind, nodes in (("terminates Auto Mode nodes", automatic), ("cuts off self-managed nodes", own)):
        if nodes and cascade:
            yield Disruption(kind, len(nodes), nodes)
        elif nodes:
            yield Harm(kind, len(nodes), nodes, way_out="Remove the nodes first, or give cascade: true")
    if own:
        yield Leftover("instances", len(own), own)
    if dig(cluster, "computeConfig.enabled"):
        yield Disruption("deletes the load balancers of Auto Mode")


def of_dropping_pools(task: Task, cluster: Json, wanted: list[str]) -> Iterator[Harm]:
    dropped = {*(dig(cluster, "computeConfig.nodePools") or [])} - {*wanted}
    if not dropped:
        return
    with task.guard("look for the nodes of the pools that it would remove"):
        nodes = ids_of(node for node in auto_mode_nodes(task.aws, cluster) if pool_of(node) in dropped)
    if nodes:
        way_out = f"Keep {' and '.join(sorted(dropped))} in compute_config.node_pools until the pods have moved"
        yield Harm("terminates Auto Mode nodes", len(nodes), nodes, way_out=way_out)


def of_leaving_aws_auth(task: Task, cluster: Json) -> Iterator[Harm]:
    """EKS carries over the roles of managed nodes and Fargate pods, and nothing else. There is no way back."""
    name = cluster["name"]
    with task.guard("check who keeps access without aws-auth"):
        has_administrator = bool(administrators(task.aws, name, partition=task.aws.identity().partition))
        entries = ACCESS_ENTRY.all(task.aws, name)
        # A STANDARD entry lets no node in.
        of_nodes = {one["principalArn"] for one in entries if not is_standard(one)}
        stranded = {name_of(role) for role in _roles_of_self_managed_nodes(task.aws, name) - of_nodes}
    first = "Go to API_AND_CONFIG_MAP first, then add"
    if not has_administrator:
        way_out = f"{first} an eks_access_entry with {ADMIN_POLICY} for the whole cluster"
        yield Harm("leaves no access entry that is an administrator", way_out=way_out)
    if stranded:
        way_out = f"{first} an eks_access_entry of type EC2_LINUX or EC2_WINDOWS for each of these roles"
        yield Harm(
            "cuts off self-managed nodes whose role has no access entry", names=sorted(stranded), way_out=way_out
        )
    is_hybrid = dig(cluster, "remoteNetworkConfig.remoteNodeNetworks")
    if is_hybrid and "HYBRID_LINUX" not in [one.get("type") for one in entries]:
        yield Harm("cuts off any hybrid nodes", way_out="Add an eks_access_entry of type HYBRID_LINUX for their role")


def _roles_of_self_managed_nodes(aws: Reader, cluster_name: str) -> set[str]:
    profiles = {dig(node, "IamInstanceProfile.Arn") for node in self_managed_nodes(aws, cluster_name)} - {None}
    return {role for profile in sorted(profiles) for role in roles_in(aws, profile)}
