"""The plan for an EKS cluster: its updates, in an order in which each is possible, and what EKS would refuse."""

from __future__ import annotations

import ipaddress
import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from ..._core.compare.fields import Change, by_update, options_of, request_of
from ..._core.compare.plan import Desired, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update, refuse
from ..._core.compare.rules import overlay
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Options, dig, pick, without, without_paths
from ..common.updates import BUSY, NEW_ROLE
from ..common.versions import minor_of, version_of
from ..upgrade.problems import IGNORE
from . import logs
from .cascade import plan_children
from .effects import disruptions_of
from .kind import (
    AUTO_MODE_SWITCHES,
    CHANGE_VERSION,
    CHILDREN,
    CONFIGURE,
    DELETE,
    FLAT_OPTIONS,
    TABLE,
    VERSION_TABLE,
    health_issues,
)
from .request import in_task_dialect

_SWITCHES = [field.option for field in TABLE.fields if field.path in AUTO_MODE_SWITCHES]
_BEHIND = "Correct the version in the task, or give create_only: [version] if eks_upgrade or AWS moves it."
_MODES = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"]
# Auto Mode and remote networks need the access mode. The version takes longest, so it comes late,
# but before the components, which older versions cannot configure.
_ORDER = (
    *("protection", "logging", "access", "endpoint", "placement", "egress", "zonal shift", "remote networks"),
    *("auto mode", "tier", "encryption", "support", "version", "components"),
)
_VPC = "resourcesVpcConfig"
# EKS may hold the name of a deleted cluster for a moment after it has stopped describing it.
_NAME_TAKEN = KnownError("ResourceInUseException", "already exists", retry_for=60)
# A node group that has just gone may count for a moment longer.
_NOT_DELETABLE_YET = (
    KnownError("ResourceInUseException", "in progress", retry_for=math.inf),
    KnownError("ResourceInUseException", retry_for=20),
)
_PRIVATE = [ipaddress.ip_network(cidr) for cidr in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]


def _update_steps(options: Options, changes: list[Change], live: Json) -> Iterator[Step]:
    groups = by_update(changes)
    order = sorted(groups, key=_ORDER.index)
    if "support" in groups and groups["support"][0].after == "STANDARD":
        # A cluster can leave extended support only once it runs a version that does not need it.
        order.sort(key=lambda kind: kind == "support")
    for kind in order:
        for action, request in _requests(options, kind, groups[kind], live):
            name = "name" if action in (CONFIGURE, CHANGE_VERSION) else "clusterName"
            yield Step(
                action,
                {name: live["name"], **request},
                options_of(groups[kind]),
                effects=list(disruptions_of(options, request, live)),
            )


def _requests(options: Options, kind: str, changes: list[Change], live: Json) -> list[tuple[str, Json]]:
    change, request = changes[0], request_of(changes)
    after = overlay(request, live)
    match kind:
        case "version":
            return [(CHANGE_VERSION, request) for request in _versions(options, change)]
        case "access":
            return [(CONFIGURE, {"accessConfig": {"authenticationMode": mode}}) for mode in _modes(change)]
        case "encryption":
            if change.before:
                refuse(changes, "a cluster's key can be neither replaced nor removed", TABLE.way_out)
            return [("eks:AssociateEncryptionConfig", request)]
        case "logging":
            request = {"logging": logs.switches(change.before, change.after)}
        case "placement":
            request = {"resourcesVpcConfig": pick(after["resourcesVpcConfig"], "subnetIds", "securityGroupIds")}
        case "endpoint":
            request = {"resourcesVpcConfig": _endpoint(request["resourcesVpcConfig"], after["resourcesVpcConfig"])}
        case "egress" if change.after == "AWS_MANAGED":
            refuse(changes, "AWS has no way back to it", TABLE.way_out)
        case "auto mode":
            fixed = [c for c in changes if c.field.path == "computeConfig.nodeRoleArn" and c.before]
            if dig(live, "computeConfig.enabled"):
                refuse(fixed, "it is fixed while Auto Mode is on", "Turn Auto Mode off first.")
                if not dig(after, "computeConfig.enabled") and not all(dig(options, one) is False for one in _SWITCHES):
                    raise Failure(
                        "turning Auto Mode off terminates its nodes and deletes its load balancers, and AWS does it "
                        f"only as a whole. Set all three to false: {', '.join(_SWITCHES)}."
                    )
            request = _auto_mode(after)
    return [(CONFIGURE, request)]


def _versions(options: Options, change: Change) -> list[Json]:
    """EKS moves one minor version per call."""
    if not version_of({"version": change.before}):
        raise Failure(f"cannot go to version {change.after}: the version that it runs now is not known.")
    old, new = minor_of(change.before), minor_of(change.after)
    # EKS holds an upgrade to its insights, unless it is forced.
    force = {"force": True} if "insights" in options.get(IGNORE, []) and new > old else {}
    steering = force | VERSION_TABLE.request(options)
    if new < old - 1:
        refuse([change], "AWS can roll back only one minor version", _BEHIND)
    if new < old:
        if not options["allow_rollback"]:
            way_out = f"{_BEHIND} To undo the last upgrade, set allow_rollback."
            refuse([change], "that would start a rollback", way_out)
        return [{"version": change.after, **steering}]
    if new > old + 1 and not options["allow_multiple_upgrades"]:
        way_out = f"Upgrade to 1.{old + 1} first, or set allow_multiple_upgrades."
        refuse([change], f"that is {new - old} upgrades, which cannot be undone", way_out)
    return [{"version": f"1.{minor}", **without(steering, "rollbackConfig")} for minor in range(old + 1, new + 1)]


def _modes(change: Change) -> list[str]:
    """The mode moves forward only, one step per call."""
    before = change.before or _MODES[0]
    if before not in _MODES or change.after not in _MODES:
        return [change.after]
    modes = _MODES[_MODES.index(before) + 1 : _MODES.index(change.after) + 1]
    if not modes:
        refuse([change], f"the mode moves only forward, through {', '.join(_MODES)}", TABLE.way_out)
    return modes


def _endpoint(changed: Json, after: Json) -> Json:
    """The allowed networks are restated, so that no default can open the endpoint to everyone."""
    request = pick(after, "endpointPublicAccess", "endpointPrivateAccess") | changed
    if after.get("endpointPublicAccess") and after.get("publicAccessCidrs"):
        request["publicAccessCidrs"] = after["publicAccessCidrs"]
    return request


def _auto_mode(after: Json) -> Json:
    """EKS wants all three parts in each call, and pools and their role only together."""
    compute = after.get("computeConfig", {})
    switch = {"enabled": bool(compute.get("enabled"))}
    balancing: Json = {}
    if switch["enabled"]:
        balancing = dig(after, "kubernetesNetworkConfig.elasticLoadBalancing") or {}
        compute = compute if compute.get("nodePools") else without(compute, "nodeRoleArn")
    return {
        "computeConfig": compute if switch["enabled"] else switch,
        "storageConfig": {"blockStorage": switch},
        "kubernetesNetworkConfig": {"elasticLoadBalancing": balancing | switch},
    }


def plan(desired: Desired, current: Live | None) -> Plan:
    return in_task_dialect(_plan(desired, current), desired.options)


def versions_in(plan: Plan) -> list[str]:
    return [step.params["version"] for step in plan.steps if step.action == CHANGE_VERSION]


def _plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan() if desired.absent else plan_creation(TABLE, desired, partial(_create, desired.options))
    if desired.absent:
        step = Step(DELETE, {"name": current["name"]}, ["state"], retrying(*_NOT_DELETABLE_YET))
        children = plan_children(current[CHILDREN]) if CHILDREN in current else Plan()
        return children + plan_deletion(TABLE, current, [step])
    if current.get("status") == "FAILED":
        raise Failure(f"it is FAILED: {health_issues(current) or 'no reason given'}. Delete it and create it again.")
    live = TABLE.view(current)
    if (live.get(_VPC, {}) | desired.request.get(_VPC, {})).get("endpointPublicAccess") is False:
        # The networks have no effect then, and EKS refuses an update of them alone.
        desired = replace(desired, request=without_paths(desired.request, f"{_VPC}.publicAccessCidrs"))
    changes = changes_in_place(TABLE, desired, current)
    steps = [replace(step, policy=retrying(*BUSY, *NEW_ROLE)) for step in _update_steps(desired.options, changes, live)]
    _check_settings(desired.request, live, by_update(changes))
    return plan_update(TABLE, desired, current, changes, steps)


def _create(given: Options, request: Json, options: list[str]) -> list[Step]:
    _check_creation(request)
    if dig(request, "computeConfig.enabled"):
        request = {"bootstrapSelfManagedAddons": False, **request}
    empty = [member for member in ("logging", "remoteNetworkConfig") if not any(request.get(member, {}).values())]
    request = {member: value for member, value in without(request, *empty).items() if value != []}
    flat = [option for option in FLAT_OPTIONS if option in given]
    return [Step(TABLE.action, request, [*options, *flat], retrying(*NEW_ROLE, _NAME_TAKEN))]


def _check_settings(desired: Json, live: Json, kinds: Collection[str]) -> None:
    """Check the kinds of update that the task sends. `live` is empty for a new cluster."""
    after = overlay(desired, live)
    vpc = after.get("resourcesVpcConfig", {})
    if "placement" in kinds and len(vpc.get("subnetIds", [])) < (1 if after.get("outpostConfig") else 2):
        raise Failure("it needs at least two subnets, in different zones. On an Outpost one is enough.")
    if "endpoint" in kinds and vpc.get("endpointPublicAccess") is False and not vpc.get("endpointPrivateAccess"):
        raise Failure("endpoint_public_access and endpoint_private_access cannot both be false.")
    if "endpoint" in kinds and vpc.get("endpointPublicAccess", True):
        _check_public_networks(dig(desired, "resourcesVpcConfig.publicAccessCidrs") or [], after)
    if "auto mode" in kinds:
        _check_auto_mode(desired, after)
    remote = after.get("remoteNetworkConfig", {})
    if "remote networks" in kinds and any(remote.values()):
        _check_access_entries("remote_network_config", after)
        if not remote.get("remoteNodeNetworks"):
            raise Failure("remote_network_config.remote_pod_networks needs remote_node_networks.")
    ports = dig(after, "kubeApiServerConfig.serviceNodePortRange") or {}
    if "components" in kinds and ports.get("minPort", 0) > ports.get("maxPort", 65535):
        raise Failure("kube_api_server_config.service_node_port_range has a min_port above its max_port.")


def _check_creation(request: Json) -> None:
    _check_settings(request, {}, ("placement", "endpoint", "auto mode", "remote networks", "components"))
    if dig(request, "accessConfig.bootstrapClusterCreatorAdminPermissions") is False:
        _check_access_entries("bootstrap_cluster_creator_admin_permissions: false", request)
    if dig(request, "computeConfig.enabled") and request.get("bootstrapSelfManagedAddons"):
        raise Failure("bootstrap_self_managed_addons cannot be true with Auto Mode, which brings its own.")


def _check_public_networks(cidrs: list[str], after: Json) -> None:
    for cidr in cidrs:
        block = ipaddress.ip_network(cidr, strict=False)
        if any(block.network_address in private and block.broadcast_address in private for private in _PRIVATE):
            raise Failure(f"public_access_cidrs cannot hold the private block {cidr}. Give the addresses of its NAT.")
        if block.version == 6 and dig(after, "kubernetesNetworkConfig.ipFamily") != "ipv6":
            raise Failure(f"public_access_cidrs can hold the IPv6 block {cidr} only in a cluster with ip_family ipv6.")


def _check_auto_mode(desired: Json, after: Json) -> None:
    wanted, compute = desired.get("computeConfig", {}), after.get("computeConfig", {})
    if not compute.get("enabled"):
        gateway = dig(desired, "kubernetesNetworkConfig.elasticLoadBalancing.gatewayApi.crds.managed")
        if wanted.get("nodePools") or wanted.get("nodeRoleArn") or gateway:
            raise Failure("node_pools, node_role_arn and gateway_api need Auto Mode. Set compute_config.enabled.")
        return
    _check_access_entries("Auto Mode", after)
    if compute.get("nodePools") and not compute.get("nodeRoleArn"):
        raise Failure("compute_config.node_pools needs compute_config.node_role_arn.")
    if wanted.get("nodeRoleArn") and not compute.get("nodePools"):
        raise Failure("compute_config.node_role_arn needs at least one of compute_config.node_pools.")


def _check_access_entries(what: str, after: Json) -> None:
    if dig(after, "accessConfig.authenticationMode") in (None, "CONFIG_MAP"):
        raise Failure(f"{what} needs access_config.authentication_mode API or API_AND_CONFIG_MAP.")
