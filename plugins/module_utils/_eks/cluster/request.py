"""Turns a task in either dialect into one create request."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace

from ..._core.compare.plan import Plan
from ..._core.errors import Failure
from ..._core.trees import Json, Options, Request, dig, put
from ..common.versions import kubernetes_version
from .kind import AUTO_MODE_SWITCHES, FLAT_OPTIONS, TABLE

_VPC = "resources_vpc_config"


def cluster_request(task_options: Options, warn: Callable[[str], None]) -> Request:
    options = deepcopy(task_options)
    for flat, nested in FLAT_OPTIONS.items():
        twins = [value for value in (options.get(flat), dig(options, f"{_VPC}.{nested}")) if value is not None]
        if twins and set(twins[0]) != set(twins[-1]):
            raise Failure(f"{flat} and {_VPC}.{nested} are the same setting but have different values. Give one.")
        if twins:
            put(options, f"{_VPC}.{nested}", list(dict.fromkeys(twins[0])))
    if "version" in options:
        options["version"] = kubernetes_version(options["version"], warn)
    request = TABLE.request(options)
    for config in request.get("encryptionConfig", []):
        config["resources"] = ["secrets"]
    _switch_auto_mode_as_one(request)
    _check_cidrs(request)
    return request


def with_twins(paths: Sequence[str]) -> list[str]:
    """The dotted options, and those that are the same settings under other names."""
    twins: list[tuple[str, ...]] = [(flat, f"{_VPC}.{nested}") for flat, nested in FLAT_OPTIONS.items()]
    twins.append(tuple(field.option for field in TABLE.fields if field.path in AUTO_MODE_SWITCHES))

    def is_named(option: str) -> bool:
        return any(f"{option}.".startswith(f"{path}.") for path in paths)

    return [*paths, *(option for group in twins if any(map(is_named, group)) for option in group)]


def in_task_dialect(plan: Plan, options: Json) -> Plan:
    """The plan with `subnets` and `security_groups` named as the task names them."""
    before, after, steps = deepcopy(plan.before), deepcopy(plan.after), plan.steps
    for flat, nested in FLAT_OPTIONS.items():
        if flat not in options:
            continue
        for side in (before, after):
            if nested in side.get(_VPC, {}):
                side[flat] = side[_VPC].pop(nested)
                if not side[_VPC]:
                    del side[_VPC]
        steps = [replace(s, options=[flat if o == f"{_VPC}.{nested}" else o for o in s.options]) for s in steps]
    return replace(plan, steps=steps, before=before, after=after)


def _switch_auto_mode_as_one(request: Json) -> None:
    values = {dig(request, path) for path in AUTO_MODE_SWITCHES} - {None}
    if len(values) > 1:
        raise Failure(
            "compute_config.enabled, storage_config.block_storage.enabled and "
            "kubernetes_network_config.elastic_load_balancing.enabled must agree: Auto Mode is on or off as a whole."
        )
    for value in values:
        for path in AUTO_MODE_SWITCHES:
            put(request, path, value)


def _check_cidrs(request: Json) -> None:
    service = dig(request, "kubernetesNetworkConfig.serviceIpv4Cidr")
    remote = [network for networks in request.get("remoteNetworkConfig", {}).values() for network in networks]
    if not all(network.get("cidrs") for network in remote):
        raise Failure("each network of remote_network_config needs cidrs. Give an empty list of networks for none.")
    lists = {
        f"{_VPC}.public_access_cidrs": dig(request, "resourcesVpcConfig.publicAccessCidrs") or [],
        "kubernetes_network_config.service_ipv4_cidr": [service] if service else [],
        "remote_network_config": [cidr for network in remote for cidr in network["cidrs"]],
    }
    for option, cidrs in lists.items():
        for cidr in cidrs:
            if not _is_cidr(cidr):
                raise Failure(f"{option} takes CIDR blocks such as 10.2.0.0/16, not '{cidr[:80]}'.")
    if service and dig(request, "kubernetesNetworkConfig.ipFamily") == "ipv6":
        raise Failure("kubernetes_network_config.service_ipv4_cidr cannot be combined with ip_family ipv6.")
    if service and not 12 <= ipaddress.ip_network(service, strict=False).prefixlen <= 24:
        raise Failure(f"kubernetes_network_config.service_ipv4_cidr must be from /12 to /24, not {service}.")


def _is_cidr(text: str) -> bool:
    try:
        ipaddress.ip_network(text, strict=False)
    except ValueError:
        return False
    return "/" in text
