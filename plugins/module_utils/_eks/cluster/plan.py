"""The plan for an EKS cluster, and the settings that EKS would refuse."""

from __future__ import annotations

import ipaddress
import math
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from ..._core.compare.fields import by_update
from ..._core.compare.plan import Desired, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.compare.rules import overlay
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Options, dig, without, without_paths
from ..common.updates import BUSY, NEW_ROLE
from .cascade import plan_children
from .kind import CHANGE_VERSION, CHILDREN, DELETE, FLAT_OPTIONS, TABLE, health_issues
from .request import in_task_dialect
from .steps import update_steps

_VPC = "resourcesVpcConfig"
# EKS may hold the name of a deleted cluster for a moment after it has stopped describing it.
_NAME_TAKEN = KnownError("ResourceInUseException", "already exists", retry_for=60)
# A node group that has just gone may count for a moment longer.
_NOT_DELETABLE_YET = (
    KnownError("ResourceInUseException", "in progress", retry_for=math.inf),
    KnownError("ResourceInUseException", retry_for=20),
)
_PRIVATE = [ipaddress.ip_network(cidr) for cidr in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]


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
    steps = [replace(step, policy=retrying(*BUSY, *NEW_ROLE)) for step in update_steps(desired.options, changes, live)]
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
